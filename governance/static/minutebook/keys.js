// Single keys for pages on which a person decides one thing after another.

export const press = (id) => () => document.getElementById(id)?.click();

export function bindKeys(keys) {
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
    // A held key must not decide one item after another.
    if (typing || modified || event.repeat || document.querySelector("dialog[open]")) return;
    const action = keys[event.key.toLowerCase()];
    if (action) {
      event.preventDefault();
      action();
    }
  });
}
