// Draws items and links with vis-network, and keeps them in view.

import { extent, pack, ring, separate } from "./graph_layout.js";
import { ROOM, edgeLook, forgetColours, nodeLook } from "./graph_look.js";

const SVG = "http://www.w3.org/2000/svg";
// Below this the labels can't be read, so a small screen shows a part and is dragged.
const LEAST_SCALE = 0.62;
const OPTIONS = {
  layout: { randomSeed: 4, improvedLayout: false },
  physics: {
    enabled: false,
    solver: "forceAtlas2Based",
    // Slow enough that items don't jump past each other.
    maxVelocity: 6,
    timestep: 0.3,
    stabilization: { iterations: 300, fit: false },
  },
  edges: { smooth: false, chosen: false },
  interaction: { hover: true, selectConnectedEdges: false, hoverConnectedEdges: false },
};
const FIRST_FORCES = { gravitationalConstant: -70, centralGravity: 0.01, springConstant: 0.12 };
// What is added later should stay by the item that it came with.
const LATER_FORCES = { gravitationalConstant: -15, centralGravity: 0, springConstant: 0.2 };
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export class Drawing {
  items = new Map();
  links = new Map();
  nodes = new vis.DataSet();
  edges = new vis.DataSet();
  flows = new Map();
  chosen = null;
  lit = null;

  constructor(element, flowLayer) {
    Object.assign(this, { element, flowLayer });
    this.network = new vis.Network(element, { nodes: this.nodes, edges: this.edges }, OPTIONS);
    this.network.on("afterDrawing", () => this.placeFlows());
    this.network.on("hoverNode", ({ node }) => this.hover(this.items.get(node).words));
    this.network.on("blurNode", () => this.hover(""));
    // The wheel scrolls the page, unless Ctrl is held, as it is in a pinch on a touchpad.
    element.addEventListener("wheel", (event) => event.ctrlKey || event.metaKey || event.stopPropagation(), true);
    new MutationObserver(() => {
      forgetColours();
      this.restyle();
    }).observe(document.documentElement, { attributeFilter: ["class"] });
  }

  // Items that are already drawn stay where they are.
  async add(items, links, near) {
    const fresh = items.filter((item) => !this.items.has(item.id));
    const placed = this.network.getPositions();
    const standing = (id) => (id === this.chosen ? "chosen" : this.isFaint(id) ? "faint" : "");
    const origin = placed[near] ?? { x: 0, y: 0 };
    const outer = fresh.filter((item) => item.type !== "project").map((item) => item.id);
    const starts = { ...ring(outer, links, origin, placed[near] ? 90 : 250), ...placed };
    for (const item of items) this.items.set(item.id, item);
    this.nodes.update(items.map((item, at) => ({ ...nodeLook(item, standing), ...(starts[item.id] ?? { x: origin.x + at, y: origin.y }) })));
    for (const link of links.filter((one) => this.items.has(one.from) && this.items.has(one.to))) {
      const id = `${link.from} ${link.kind} ${link.to}`;
      this.links.set(id, { ...link, id });
    }
    this.restyle();
    if (fresh.length) await this.arrange(placed);
  }

  remove(id) {
    for (const link of this.links.values()) {
      if (link.from !== id && link.to !== id) continue;
      this.links.delete(link.id);
      this.edges.remove(link.id);
      this.flows.get(link.id)?.remove();
      this.flows.delete(link.id);
    }
    this.items.delete(id);
    this.nodes.remove(id);
  }

  light(chosen, ids) {
    Object.assign(this, { chosen, lit: ids && new Set(ids) });
    this.restyle();
  }

  // With no ids, all of it. `whole` gives up readable labels to do so.
  frame(ids = [...this.items.keys()], { whole = false, atOnce = false } = {}) {
    const places = Object.values(this.network.getPositions(ids));
    if (!places.length) return;
    this.network.setSize("100%", "100%");
    const [x, y] = ["x", "y"].map((axis) => extent(places, axis));
    const fits = Math.min(this.element.clientWidth / (x.size + ROOM.x + 16), this.element.clientHeight / (y.size + ROOM.y + 30));
    const scale = Math.min(1.1, whole ? fits : Math.max(fits, LEAST_SCALE));
    const anchor = this.chosen ?? ids.find((id) => this.items.get(id).type === "project") ?? ids[0];
    // If it doesn't all fit, stay as near the anchor as leaves no empty margin.
    const near = (axis, { middle, size }, room) => {
      const slack = Math.max(0, (size + ROOM[axis] - room / scale) / 2);
      return Math.min(middle + slack, Math.max(middle - slack, this.network.getPosition(anchor)[axis]));
    };
    const position = { x: near("x", x, this.element.clientWidth), y: near("y", y, this.element.clientHeight) + 4 };
    this.network.moveTo({ position, scale, animation: !atOnce && !stillness.matches && { duration: 300 } });
  }

  zoom(factor) {
    this.network.moveTo({ scale: Math.min(3, Math.max(0.1, this.network.getScale() * factor)) });
  }

  isFaint(id) {
    return Boolean(this.lit) && !this.lit.has(id);
  }

  hover(words) {
    this.element.title = words;
    this.element.style.cursor = words ? "pointer" : "";
  }

  restyle() {
    const looks = [];
    for (const link of this.links.values()) {
      const faint = this.isFaint(link.from) || this.isFaint(link.to);
      looks.push(edgeLook(link, faint));
      if (link.kind !== "derived_from") continue;
      if (!this.flows.has(link.id)) this.flows.set(link.id, this.flowLayer.appendChild(document.createElementNS(SVG, "line")));
      this.flows.get(link.id).classList.toggle("faint", faint);
    }
    this.edges.update(looks);
    this.network.redraw();
  }

  // These are SVG so that a style sheet moves them, and the canvas needn't be drawn again.
  placeFlows() {
    const corner = this.network.canvasToDOM({ x: 0, y: 0 });
    this.flowLayer.setAttribute("transform", `translate(${corner.x} ${corner.y}) scale(${this.network.getScale()})`);
    const places = this.network.getPositions();
    for (const [id, line] of this.flows) {
      const [from, to] = [places[this.links.get(id).from], places[this.links.get(id).to]];
      if (!from || !to) continue;
      for (const [name, value] of Object.entries({ x1: from.x, y1: from.y, x2: to.x, y2: to.y })) line.setAttribute(name, value);
    }
  }

  async arrange(placed) {
    const pin = (fixed) => this.nodes.update(Object.entries(placed).map(([id, place]) => ({ id, fixed, ...place })));
    const isFirst = !Object.keys(placed).length;
    this.network.setOptions({ physics: { enabled: false, forceAtlas2Based: isFirst ? FIRST_FORCES : LATER_FORCES } });
    pin(true);
    await new Promise((resolve) => {
      this.network.once("stabilizationIterationsDone", resolve);
      this.network.stabilize(OPTIONS.physics.stabilization.iterations);
    });
    this.network.stopSimulation();
    const places = this.network.getPositions();
    pin(false);
    const links = [...this.links.values()];
    if (isFirst) pack(places, links, this.element.clientWidth / this.element.clientHeight);
    else separate(places, links, placed);
    for (const [id, { x, y }] of Object.entries(places)) this.network.moveNode(id, x, y);
  }
}
