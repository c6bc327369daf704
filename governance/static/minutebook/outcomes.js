// Rows of figures, the dialogs that decide an action, and the sign that Ask is working.

for (const adder of document.querySelectorAll("[data-adds-row]")) {
  const group = adder.closest("[data-most-rows]");
  const rows = group.getElementsByClassName("figure-row");
  const offer = () => (adder.parentElement.hidden = rows.length >= Number(group.dataset.mostRows));
  adder.addEventListener("click", () => {
    const row = rows[rows.length - 1].cloneNode(true);
    row.querySelector(".errorlist")?.remove();
    for (const input of row.querySelectorAll("input")) Object.assign(input, { value: "", ariaInvalid: null });
    row.ariaLabel = `Figure ${rows.length + 1}`;
    adder.parentElement.before(row);
    row.querySelector("input").focus();
    offer();
  });
  offer();
}

document.querySelector("dialog[data-open-at-once]")?.showModal();

// The tick stands beside the words that it covers, which is outside the dialog's own form.
document.querySelector("[data-carries-check]")?.addEventListener("formdata", ({ formData }) => {
  if (document.getElementById("review").elements.checked?.checked) formData.set("checked", "on");
});

const slowForm = document.querySelector("[data-shows-while-sent]");
function showWork(working) {
  document.getElementById(slowForm.dataset.showsWhileSent).hidden = !working;
  slowForm.querySelector("button").disabled = working;
  for (const old of document.querySelectorAll("[data-outdated-when-sent]")) old.hidden = working;
}
if (slowForm) {
  slowForm.addEventListener("submit", () => showWork(true));
  addEventListener("pageshow", () => showWork(false));
}
