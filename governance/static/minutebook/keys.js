// Single keys for pages on which a person decides one thing after another.

export const press = (id) => () => document.getElementById(id)?.click();

// Not every browser says when a request is stopped, so the keys come back by themselves.
const LONGEST_WAIT = 15_000;

// While the next page is on its way, a key that was meant for it would land on this one.
let leaving = null;

function stay() {
  clearTimeout(leaving);
  leaving = null;
}

function leave() {
  stay();
  leaving = setTimeout(stay, LONGEST_WAIT);
}

function watchLeaving() {
  addEventListener("submit", (event) => event.defaultPrevented || leave());
  addEventListener("click", (event) => {
    const elsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (event.target.closest("a[href]:not([href^='#'], [target])") && !elsewhere) leave();
  });
  globalThis.navigation?.addEventListener("navigate", (event) => {
    if (event.destination.sameDocument) return;
    leave();
    event.signal.addEventListener("abort", stay);
  });
  addEventListener("pageshow", (event) => event.persisted && stay());
}

export function bindKeys(keys) {
  watchLeaving();
  addEventListener("keydown", (event) => {
    const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
    if (typing && event.key === "Escape") event.target.blur();
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (leaving && event.key === "Enter") event.preventDefault();
    if (leaving) return;
    // A held key must not decide one item after another.
    if (typing || modified || event.repeat || document.querySelector("dialog[open]")) return;
    const action = keys[event.key.toLowerCase()];
    if (action) {
      event.preventDefault();
      action();
    }
  });
}
