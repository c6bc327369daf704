// The keyboard is enough to decide.

import { describeApproval } from "./approval.js";
import { bindKeys, press } from "./keys.js";

const form = document.getElementById("review");
const approve = document.getElementById("approve");
const check = form?.elements.checked;

function approveByKey() {
  // A warned item takes a deliberate step: the key only moves to the warning's own button.
  if (approve.disabled) check.focus();
  else if ("warned" in form.dataset) approve.focus();
  else approve.click();
}

function reword() {
  const editor = document.getElementById("editor");
  if (!editor) return;
  editor.open = true;
  form.elements.text.focus();
}

const keys = {
  j: press("following"),
  k: press("previous"),
  d: press("decline"),
  m: press("apply"),
  r: press("first-rules"),
};

if (approve) {
  Object.assign(keys, { a: approveByKey, c: () => check?.click(), e: reword });
  addEventListener("pageshow", () => describeApproval(form));
  describeApproval(form);
}

bindKeys(keys);

document.getElementById("select-clean")?.addEventListener("click", () => {
  for (const box of document.querySelectorAll("input[data-clean]")) box.checked = true;
});
