// While background work is under way, the page's `data-live` regions follow it. Nothing reloads,
// and a region in which someone is typing or selecting is left until they have finished.

const EVERY = 1500;
const LONGEST_WAIT = 30_000;

const underWay = () => document.querySelector("[data-under-way]");
const said = () => [...document.querySelectorAll("[data-said]")].map((one) => one.textContent).join(" ");
const controls = (region) => [...region.querySelectorAll("a, button")];

function inUse(region) {
  const selection = getSelection();
  const selecting = !selection.isCollapsed && region.contains(selection.anchorNode);
  return selecting || region.querySelector(":is(input, textarea, select):focus");
}

function update(region, fresh) {
  if (!fresh || fresh.textContent === region.textContent || inUse(region)) return;
  const focused = region.querySelector(":focus");
  region.replaceChildren(...fresh.childNodes);
  if (!focused) return;
  const same = (one) => one.textContent === focused.textContent && one.href === focused.href;
  region.tabIndex = -1;
  (controls(region).find(same) ?? region).focus({ preventScroll: true });
}

async function freshPage() {
  const reply = await fetch(location.href, { redirect: "manual" });
  if (reply.status >= 500) throw new Error(reply.statusText);
  return reply.ok ? new DOMParser().parseFromString(await reply.text(), "text/html") : null;
}

async function follow() {
  // Screen readers hear each change of state, and not each step of the bar.
  const voice = Object.assign(document.createElement("p"), { className: "only-read-aloud", role: "status" });
  const trouble = Object.assign(document.createElement("p"), { className: "notice warning", role: "status" });
  document.querySelector("main").append(voice);
  for (let wait = EVERY; underWay(); ) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (document.hidden) continue;
    let page;
    try {
      page = await freshPage();
    } catch {
      trouble.textContent = "The server isn't answering. This page will keep trying.";
      underWay().append(trouble);
      wait = Math.min(2 * wait, LONGEST_WAIT);
      continue;
    }
    if (!page?.querySelector("[data-live]")) {
      trouble.textContent = "This page can't follow the work any more. Reload it to see why.";
      return underWay().append(trouble);
    }
    trouble.remove();
    wait = EVERY;
    const before = said();
    for (const region of document.querySelectorAll("[data-live]")) update(region, page.getElementById(region.id));
    if (said() !== before) voice.textContent = said();
  }
}

if (underWay()) follow();
