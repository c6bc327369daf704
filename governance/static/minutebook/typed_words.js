// Keeps what a person has typed until the server has saved it: across Back, a link, a lost
// network and signing in again. It stays in this tab, and goes when the tab is closed.

const PREFIX = "typed/";
const TYPED_IN = "textarea, select, input:is([type=text], [type=url], [type=email], [type=number], [type=date])";
const answersPost = document.querySelector("meta[name=stands-for]");

const fieldsOf = (form) =>
  [...form.elements].filter((one) => one.name && one.matches(TYPED_IN) && one.autocomplete !== "off");
const read = (key) => JSON.parse(sessionStorage.getItem(key) ?? "{}");
const drawnAs = (field) =>
  field.options ? ([...field.options].find((one) => one.defaultSelected) ?? field.options[0])?.value : field.defaultValue;

function keyOf(form) {
  const action = new URL(form.getAttribute("action") ?? location.href, location.href);
  const names = fieldsOf(form).map((one) => one.name);
  const person = form.elements.once.dataset.person;
  return `${PREFIX}${person}/${form.elements.company.value}${action.pathname}#${[...new Set(names)]}`;
}

function keep(form) {
  const key = keyOf(form);
  const { fields = {} } = read(key);
  for (const field of fieldsOf(form)) {
    if (form.querySelectorAll(`[name="${field.name}"]`).length > 1) continue;
    // A refused form is drawn with the typed words, so it can't say what they replaced.
    const was = answersPost ? fields[field.name]?.was ?? drawnAs(field) : drawnAs(field);
    if (field.value === was) delete fields[field.name];
    else fields[field.name] = { was, typed: field.value };
  }
  if (Object.keys(fields).length) sessionStorage.setItem(key, JSON.stringify({ fields, once: form.elements.once.value }));
  else sessionStorage.removeItem(key);
}

function put(field, value) {
  field.value = value;
  for (const name of ["input", "change"]) field.dispatchEvent(new Event(name, { bubbles: true }));
}

function bringBack(form) {
  const key = keyOf(form);
  const { fields = {} } = read(key);
  const kept = fieldsOf(form).filter((field) => field.name in fields);
  if (!kept.length) return;
  const notice = Object.assign(document.createElement("div"), { className: "notice info stack", role: "status" });
  const add = (tag, className, textContent) =>
    notice.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
  add("p", "", "You typed here earlier, and it hasn't been saved.");
  for (const field of kept) {
    const { was, typed } = fields[field.name];
    if (drawnAs(field) === was) {
      put(field, typed);
      field.closest("details")?.setAttribute("open", "");
    } else if (drawnAs(field) !== typed) {
      // Putting it back in the box would undo what somebody else has written meanwhile.
      add("p", "", "The words here have changed since. Yours were:");
      add("blockquote", "words", typed);
    }
  }
  const discard = Object.assign(add("button", "button little", "Discard what I typed"), { type: "button" });
  discard.addEventListener("click", () => {
    for (const field of kept) put(field, drawnAs(field));
    sessionStorage.removeItem(key);
    notice.remove();
  });
  form.prepend(notice);
}

function forgetSaved() {
  const saved = document.cookie.match(/(?:^|; )saved-form=([\w-]+)/)?.[1];
  document.querySelector("form[action$='/logout/']")?.addEventListener("submit", () => sessionStorage.clear());
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(PREFIX) && read(key).once === saved) sessionStorage.removeItem(key);
  }
}

forgetSaved();
// Reload and Back then ask for the page, and never send its form again.
if (answersPost) history.replaceState(null, "", answersPost.content);

for (const form of [...document.forms].filter((one) => one.elements.once?.dataset.person)) {
  if (!answersPost) bringBack(form);
  for (const name of ["input", "submit"]) form.addEventListener(name, () => keep(form));
  form.querySelector("[data-cancels]")?.addEventListener("click", () => sessionStorage.removeItem(keyOf(form)));
}
