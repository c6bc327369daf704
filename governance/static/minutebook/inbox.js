// The keyboard is enough to decide.

import { describeApproval } from "./approval.js";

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

const press = (id) => () => document.getElementById(id)?.click();
const keys = { j: press("following"), k: press("previous"), d: press("decline"), m: press("apply") };

if (approve) {
  Object.assign(keys, { a: approveByKey, c: () => check?.click(), e: reword });
  addEventListener("pageshow", () => describeApproval(form));
  describeApproval(form);
}

// A second press while the first is on its way would land on an item that is already decided.
let leaving = false;
addEventListener("submit", (event) => {
  if (leaving) event.preventDefault();
  leaving = true;
});
addEventListener("pageshow", () => (leaving = false));

addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (typing && event.key === "Escape") event.target.blur();
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  // A held key must not approve one item after another.
  if (typing || modified || event.repeat || document.querySelector("dialog[open]")) return;
  const action = keys[event.key.toLowerCase()];
  if (action) {
    event.preventDefault();
    action();
  }
});

document.getElementById("select-clean")?.addEventListener("click", () => {
  for (const box of document.querySelectorAll("input[data-clean]")) box.checked = true;
});
