// A list's bulk actions say how many rows are selected, and wait until some are.

const selection = document.getElementById("selection");
const everyRow = document.getElementById("select-all");
const boxes = [...document.querySelectorAll("input[form=selection][name=item]")];

function follow() {
  const count = boxes.filter((box) => box.checked).length;
  everyRow.checked = count > 0 && count === boxes.length;
  document.getElementById("selected").textContent = count ? `${count} selected` : "None selected";
  for (const button of selection.querySelectorAll("button")) button.disabled = !count;
}

if (selection) {
  everyRow.hidden = false;
  everyRow.addEventListener("change", () => boxes.forEach((box) => (box.checked = everyRow.checked)));
  addEventListener("change", follow);
  addEventListener("pageshow", follow);
  follow();
}
