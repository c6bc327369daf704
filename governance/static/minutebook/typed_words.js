// Keeps what a person has typed until the server has saved it: across Back, a link, a lost
// network and signing in again. It stays in this tab, and goes when the tab is closed.

const PREFIX = "typed/";
const TYPED_IN = "textarea, select, input:not([type=hidden], [type=password], [type=file])";
// A tick that vouches, selects a row or destroys something must be made afresh.
const NEVER_KEPT = ["checked", "understood", "item", "also", "the_rest", "revoke", "forget_ai_key"];
const answersPost = document.querySelector("meta[name=stands-for]");

// One for each name: a lone control, or the first of a group of radio buttons.
const fieldsOf = (form) =>
  [...form.elements].filter((one) => {
    const named = form.elements.namedItem(one.name);
    const alone = named === one || (one.type === "radio" && named?.[0] === one);
    return alone && one.matches(TYPED_IN) && one.autocomplete !== "off" && !NEVER_KEPT.includes(one.name);
  });
const read = (key) => JSON.parse(sessionStorage.getItem(key) ?? "{}");
const radiosOf = (field) => [...field.form.elements].filter((one) => one.name === field.name);

function valueOf(field) {
  if (field.type === "radio") return radiosOf(field).find((one) => one.checked)?.value ?? "";
  return field.type === "checkbox" ? field.checked : field.value;
}

function drawnAs(field) {
  if (field.type === "radio") return radiosOf(field).find((one) => one.defaultChecked)?.value ?? "";
  if (field.type === "checkbox") return field.defaultChecked;
  if (!field.options) return field.defaultValue;
  return ([...field.options].find((one) => one.defaultSelected) ?? field.options[0])?.value;
}

function keyOf(form) {
  const action = new URL(form.getAttribute("action") ?? location.href, location.href);
  // One address serves many sessions, selections and customers.
  const named = form.querySelectorAll("input[type=hidden]:is([name=session], [name=item])");
  const about = [...[...named].map((one) => one.value.split(":")[0]), action.searchParams.get("subject")];
  const place = `${form.elements.once.dataset.person}/${form.elements.company.value}${action.pathname}`;
  return `${PREFIX}${place}#${about}#${fieldsOf(form).map((one) => one.name)}`;
}

function keep(form) {
  const key = keyOf(form);
  const { fields = {} } = read(key);
  for (const field of fieldsOf(form)) {
    // A refused form is drawn with the typed words, so it can't say what they replaced.
    const was = answersPost ? fields[field.name]?.was ?? drawnAs(field) : drawnAs(field);
    if (valueOf(field) === was) delete fields[field.name];
    else fields[field.name] = { was, typed: valueOf(field) };
  }
  if (Object.keys(fields).length) sessionStorage.setItem(key, JSON.stringify({ fields, once: form.elements.once.value }));
  else sessionStorage.removeItem(key);
}

function put(field, value) {
  if (field.type === "radio") radiosOf(field).forEach((one) => (one.checked = one.value === value));
  else field[field.type === "checkbox" ? "checked" : "value"] = value;
  for (const name of ["input", "change"]) field.dispatchEvent(new Event(name, { bubbles: true }));
}

export const hasKeptWords = (path) => Object.keys(sessionStorage).some((key) => key.includes(`${path}#`));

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
    } else if (drawnAs(field) !== typed && typeof typed === "string") {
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
