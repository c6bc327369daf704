// Rules to check, by keyboard. A key checks only the open rule, once all of it has been on screen.

import { bindKeys } from "./keys.js";

const list = document.getElementById("rules");
const rules = [...list.children];
let open = list.querySelector(":scope > .open");
// How far down the open rule's words have been on screen, with no gap, in pixels.
let seenTo = 0;

const wordsOf = (rule) => rule.querySelector("[data-words]").getBoundingClientRect();

function noteWhatIsSeen() {
  if (!open) return;
  const { top } = wordsOf(open);
  if (-top <= seenTo + 1) seenTo = Math.max(seenTo, innerHeight - top);
}

function makeOpen(rule) {
  open?.classList.remove("open");
  open?.removeAttribute("aria-current");
  open = rule;
  seenTo = 0;
  rule.classList.add("open");
  rule.setAttribute("aria-current", "true");
}

function show(rule) {
  makeOpen(rule);
  rule.focus({ preventScroll: true });
  rule.scrollIntoView({ block: rule.offsetHeight > innerHeight ? "start" : "nearest" });
  noteWhatIsSeen();
}

const move = (step) => () => {
  const place = open ? rules.indexOf(open) + step : Number(list.dataset.next) - 1;
  show(rules.at(place % rules.length));
};

function check() {
  if (!open) return;
  noteWhatIsSeen();
  const { top, bottom, height } = wordsOf(open);
  if (seenTo + 1 < height) {
    // The key turns the page instead, keeping a little of what has been read.
    scrollBy(0, top + seenTo - innerHeight / 8);
    noteWhatIsSeen();
  } else if (bottom < 0 || top > innerHeight) {
    show(open);
  } else {
    // A warned rule's button only asks again.
    open.querySelector("[data-checks]").click();
  }
}

const dismiss = () => open?.querySelector("[data-dismisses]").click();

// The keys act on the rule that the person last pointed at.
function followFocus(event) {
  const rule = event.target.closest(".rule");
  if (!rule || rule === open) return;
  makeOpen(rule);
  noteWhatIsSeen();
}

addEventListener("scroll", noteWhatIsSeen, { passive: true });
list.addEventListener("keyup", (event) => event.key === "Tab" && followFocus(event));
list.addEventListener("click", (event) => {
  // The second click of a double click may arrive on the next page, on another rule's button.
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
  else followFocus(event);
});
bindKeys({ j: move(1), k: move(-1), c: check, d: dismiss });
if (open) show(open);
