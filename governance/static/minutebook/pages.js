// Small behaviours, attached by data attributes because the content security policy
// forbids inline scripts.

const all = (selector) => [...document.querySelectorAll(selector)];

document.addEventListener("click", async (event) => {
  const control = event.target.closest("[data-opens], [data-closes], [data-copies], [data-back]");
  if (!control) return;
  const { opens, closes, copies, back } = control.dataset;
  if (opens) {
    document.getElementById(opens).showModal();
  } else if (closes !== undefined) {
    control.closest("dialog").close();
  } else if (copies) {
    const source = document.getElementById(copies);
    getSelection().selectAllChildren(source);
    // Browsers offer the clipboard only on https and localhost. The selection serves elsewhere.
    await navigator.clipboard?.writeText(source.textContent);
    control.textContent = navigator.clipboard ? "Copied" : "Selected: now copy it";
  } else if (back) {
    location.replace(back);
  } else {
    history.back();
  }
});

for (const select of all(".guess-time-zone select[name=time_zone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const known = [...select.options].some((option) => option.value === zone);
  if (known && select.value === "UTC") select.value = zone;
}

document.querySelector("[data-scroll-to]")?.scrollIntoView({ block: "center" });

// A page that waits for background work reloads itself, unless the person has begun to use it.
if (document.querySelector("[data-reloads]")) {
  const timer = setTimeout(() => location.replace(location.pathname + location.search), 2500);
  for (const name of ["input", "focusin"]) addEventListener(name, () => clearTimeout(timer));
}

// A download leaves the browser on the page that asked for it. A wrong password replaces that page.
const downloading = document.getElementById("downloading");
if (downloading) {
  document.getElementById("confirm").addEventListener("formdata", () => {
    document.getElementById("asking").hidden = true;
    downloading.hidden = false;
    downloading.focus();
  });
}

// Confirming by single sign-on happens in a second tab, so that the first keeps what was typed.
const signOns = new BroadcastChannel("sign-on");
const awaitingSignOn = document.querySelector("[data-awaits-sign-on]");
awaitingSignOn?.addEventListener("submit", () => {
  document.getElementById("after-sign-on").hidden = false;
  signOns.onmessage = () => document.getElementById("confirm").submit();
});
if (document.querySelector("[data-signed-on]")) {
  signOns.postMessage("done");
  close();
}

for (const master of all("[data-ticks-all]")) {
  const boxes = all(`input[name=${master.dataset.ticksAll}]:not([data-warned])`);
  const follow = () => (master.checked = boxes.every((box) => box.checked));
  master.closest("[hidden]").hidden = !boxes.length;
  master.addEventListener("change", () => boxes.forEach((box) => (box.checked = master.checked)));
  for (const box of boxes) box.addEventListener("change", follow);
  follow();
}

// The server would refuse it too, but only after the upload, and on a page without the form.
for (const input of all("[data-most-bytes]")) {
  const measure = (event) => {
    // Unfold would copy a file's name into the nearest text field, and fail if there is none.
    event.stopImmediatePropagation();
    const most = Number(input.dataset.mostBytes);
    const size = input.files?.[0]?.size ?? new Blob([input.value]).size;
    input.setCustomValidity(size > most ? `This is over the limit of ${Math.round(most / 2 ** 20)} MB.` : "");
    input.reportValidity();
  };
  input.addEventListener("change", measure, { capture: true });
}
