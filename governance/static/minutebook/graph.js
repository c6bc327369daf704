// The graph's page. The side panel shows the server's own pages and forms, so their rights,
// warnings and confirmations hold here too.

import { describeApproval } from "./approval.js";
import { Drawing } from "./graph_drawing.js";
import { fontsLoaded } from "./graph_look.js";

const [stage, panel, list] = ["stage", "panel", "as-list"].map((id) => document.getElementById(id));
const { company } = document.querySelector(".explorer").dataset;
const drawnIn = (page) => JSON.parse(page.getElementById("drawn").textContent);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

const DOUBLE_CLICK = 250;

let drawing;
// Only the last thing asked for is shown, however the replies arrive.
let asked = 0;

async function load(address, options) {
  const url = new URL(address, location.href);
  url.searchParams.set("company", company);
  const turn = ++asked;
  panel.ariaBusy = "true";
  try {
    const reply = await fetch(url, options);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (turn !== asked) return null;
    if (reply.ok && page.querySelector(".sidebar, #confirm")) return { page, redirected: reply.redirected };
    const said = page.querySelector("main p")?.textContent ?? `The server answered with error ${reply.status}.`;
    complain(reply.ok ? "You have been signed out. Sign in again in another tab, then try again." : said);
  } catch {
    complain("The server isn't answering. Try again in a moment.");
  } finally {
    panel.ariaBusy = null;
  }
  return null;
}

function complain(textContent) {
  panel.querySelector("#trouble")?.remove();
  panel.prepend(element("p", { id: "trouble", className: "notice error", role: "alert", textContent }));
  reveal();
}

function reveal() {
  panel.hidden = false;
  panel.scrollTop = 0;
  panel.focus({ preventScroll: true });
  panel.scrollIntoView({ block: "nearest" });
}

async function draw(items, links, near) {
  if (!items.length) return;
  stage.hidden = list.hidden = false;
  document.getElementById("nothing")?.remove();
  if (!drawing) {
    drawing = new Drawing(document.getElementById("drawing"), document.getElementById("flows"));
    // Choosing moves the drawing, so it waits to see whether a second click is coming.
    let click;
    const soon = (id, expand) => {
      clearTimeout(click);
      if (id) click = setTimeout(() => choose(id, { expand }), expand ? 0 : DOUBLE_CLICK);
    };
    drawing.network.on("click", ({ nodes: [id] }) => soon(id, false));
    drawing.network.on("doubleClick", ({ nodes: [id] }) => soon(id, true));
  }
  await drawing.add(items, links, near);
  const present = new Set([...drawing.items.values(), ...drawing.links.values()].map((one) => (one.gone ? "gone" : (one.type ?? one.kind))));
  for (const key of stage.querySelectorAll("[data-type], [data-kind]")) key.hidden = !present.has(key.dataset.type ?? key.dataset.kind);
}

const rowOf = (page, id) => page.querySelector(`#as-list [data-node="${id}"]`)?.closest("li");

async function choose(id, { expand = false, address = `?focus=${id}`, notices = [] } = {}) {
  const { page } = (await load(address)) ?? {};
  if (!page) return panel.prepend(...notices);
  const { nodes, edges, lineage } = drawnIn(page);
  const adding = nodes.filter((node) => expand || lineage.includes(node.id) || drawing?.items.has(node.id));
  for (const node of adding) {
    const [old, row] = [rowOf(document, node.id), rowOf(page, node.id)];
    old ? old.replaceWith(row) : list.querySelector("ul").append(row);
  }
  panel.replaceChildren(...notices, ...page.getElementById("panel").childNodes);
  panel.querySelector("[data-expands]").hidden = adding.length === nodes.length;
  reveal();
  await draw(adding, edges, id);
  const lit = adding.map((node) => node.id);
  drawing.light(id, lit);
  // A project is lit, but may be far off, and would make the lineage small.
  drawing.frame(lit.filter((one) => one === id || drawing.items.get(one).type !== "project"));
  history.replaceState(null, "", withFocus(id));
}

function withFocus(id) {
  const url = new URL(location.href);
  url.searchParams.delete("skip");
  id ? url.searchParams.set("focus", id) : url.searchParams.delete("focus");
  return url;
}

function close() {
  asked++;
  const last = drawing?.chosen;
  panel.hidden = true;
  panel.replaceChildren();
  drawing?.light(null, null);
  drawing?.frame();
  history.replaceState(null, "", withFocus(null));
  (list.open ? rowOf(document, last)?.querySelector("a") : list.querySelector("summary"))?.focus({ preventScroll: true });
}

function showForm(page, address) {
  const main = page.querySelector("main");
  const proposal = main.querySelector("section[aria-labelledby=item-title]");
  // The panel has a way back of its own.
  for (const extra of main.querySelectorAll(".brand, .row:has([data-back]), form .row > a.button")) extra.remove();
  for (const title of main.querySelectorAll("h1")) title.replaceWith(element("h2", { textContent: title.textContent }));
  for (const form of main.querySelectorAll("form:not([action])")) form.setAttribute("action", address);
  // The filters above have fields of the same names.
  for (const label of main.querySelectorAll("label[for]")) {
    const field = page.getElementById(label.htmlFor);
    if (field) field.id = label.htmlFor = `panel-${field.id}`;
  }
  const back = element("button", { type: "button", className: "button little", textContent: "Cancel" });
  back.addEventListener("click", () => (drawing?.chosen ? choose(drawing.chosen) : close()));
  panel.replaceChildren(...(proposal ? [proposal] : main.childNodes), back);
  describeApproval(panel.querySelector("form#review"));
  reveal();
}

async function send(form, submitter) {
  const address = form.getAttribute("action");
  const body = new URLSearchParams(new FormData(form, submitter));
  const { page, redirected } = (await load(address, { method: "POST", body })) ?? {};
  form.closest("dialog")?.close();
  if (!page) return;
  // Single sign-on needs a page of its own. Nothing has been saved yet, so the form is sent again.
  if (page.querySelector("[data-awaits-sign-on]")) {
    if (submitter?.name) form.append(element("input", { type: "hidden", name: submitter.name, value: submitter.value }));
    return form.submit();
  }
  if (!redirected) return showForm(page, address);
  const notices = [...page.querySelectorAll("main > .notice[role=status]")];
  const decided = address.match(/\/review\/([\w-]+)/)?.[1];
  const shown = decided ? notices[0]?.querySelector("a") : page.querySelector("main .tabs a");
  const noteId = shown?.getAttribute("href").match(/\/notes\/([\w-]+)/)?.[1];
  if (decided) {
    drawing.light(null, null);
    drawing.remove(decided);
    rowOf(document, decided)?.remove();
    history.replaceState(null, "", withFocus(null));
    document.querySelector(".sidebar").querySelector("ul").replaceWith(page.querySelector(".sidebar ul"));
  }
  panel.replaceChildren();
  const next = noteId ?? drawing?.chosen;
  if (next) return choose(next, { notices });
  const done = element("button", { type: "button", className: "button little", textContent: "Close", onclick: close });
  panel.append(...notices, done);
  reveal();
}

document.addEventListener("click", async (event) => {
  const control = event.target.closest("[data-node], [data-expands], [data-deselects], [data-form], [data-zoom]");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { node, zoom, expands, form } = control.dataset;
  if (node) choose(node);
  else if (zoom === "fit") drawing.frame(undefined, { whole: true });
  else if (zoom) drawing.zoom(Number(zoom));
  else if (expands !== undefined) choose(drawing.chosen, { expand: true, address: control.href });
  else if (form === undefined) close();
  else {
    const { page } = (await load(control.href)) ?? {};
    if (page) showForm(page, control.href);
  }
});

panel.addEventListener("submit", (event) => {
  if (event.target.target) return;
  event.preventDefault();
  if (!panel.ariaBusy) send(event.target, event.submitter);
});

const first = drawnIn(document);
list.open = false;
const filters = document.getElementById("filters");
const wide = matchMedia("(min-width: 60rem)");
wide.onchange = () => (filters.open = wide.matches || "inUse" in filters.dataset);
wide.onchange();
await fontsLoaded();
await draw(first.nodes, first.edges);
drawing?.light(first.focus ?? null, null);
drawing?.frame(undefined, { atOnce: true });
stage.dataset.ready = "";
