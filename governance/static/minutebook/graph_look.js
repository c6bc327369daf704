// How an item and a link look. Words are only ever painted on the canvas, so they stay text.

const RADIUS = 19;
const LABEL_WIDTH = 128;
const LINE_HEIGHT = 16;
const ICON_FONT = '"Material Symbols Outlined"';
// The ring's pattern and the small icon tell trust apart without its colour.
const TRUST = {
  trusted: { width: 3, dashes: [], icon: "verified", ink: "good" },
  own: { width: 1.25, dashes: [], icon: "smart_toy", ink: "own" },
  unchecked: { width: 2.5, dashes: [7, 4], icon: "help", ink: "warn" },
  outside: { width: 3, dashes: [2, 3], icon: "public", ink: "bad" },
};

// The room that an item and its label take.
export const ROOM = { x: LABEL_WIDTH + 14, y: 2 * RADIUS + 2 * LINE_HEIGHT + 26 };
export const fontsLoaded = () =>
  Promise.allSettled([`20px ${ICON_FONT}`, "500 13px Inter"].map((font) => document.fonts.load(font)));

const colours = new Map();
export const forgetColours = () => colours.clear();

function colour(name) {
  if (!colours.has(name)) colours.set(name, getComputedStyle(document.body).getPropertyValue(`--${name}`).trim());
  return colours.get(name) || colour("other");
}

function circle(pen, x, y, radius, fill) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = fill;
  pen.fill();
}

function icon(pen, name, x, y, size, fill) {
  Object.assign(pen, { font: `${size}px ${ICON_FONT}`, fillStyle: fill, textAlign: "center", textBaseline: "alphabetic" });
  pen.fillText(name, x, y + size / 2);
}

function twoLines(pen, words) {
  const fitting = (letters, end = "") => {
    let count = Math.min(letters.length, 40);
    while (count > 1 && pen.measureText(letters.slice(0, count).join("") + end).width > LABEL_WIDTH) count--;
    return count;
  };
  const letters = [...words];
  const most = fitting(letters);
  if (most === letters.length) return [words];
  const space = letters.lastIndexOf(" ", most);
  const rest = letters.slice(space > 0 ? space + 1 : most);
  const second = fitting(rest) === rest.length ? rest.join("") : `${rest.slice(0, fitting(rest, "…")).join("").trimEnd()}…`;
  return [letters.slice(0, space > 0 ? space : most).join(""), second];
}

// `standing` says whether an item is "chosen", "faint" or neither.
export function nodeLook(item, standing) {
  const radius = item.type === "project" ? RADIUS + 7 : RADIUS;
  const trust = TRUST[item.trust];
  let lines;
  const ctxRenderer = ({ ctx: pen, x, y, state }) => ({
    nodeDimensions: { width: 2 * radius + 10, height: 2 * radius + 10 },
    drawNode() {
      pen.save();
      circle(pen, x, y, radius + 4, colour("shade"));
      if (standing(item.id) === "chosen" || state.hover) {
        pen.globalAlpha = 0.25;
        circle(pen, x, y, radius + 12, colour(item.type));
        pen.globalAlpha = 1;
        circle(pen, x, y, radius + 4, colour("shade"));
      }
      pen.globalAlpha = standing(item.id) === "faint" ? 0.25 : 1;
      if (trust) {
        Object.assign(pen, { strokeStyle: colour(`${item.trust}-bar`), lineWidth: trust.width });
        pen.setLineDash(trust.dashes);
        pen.stroke();
      }
      circle(pen, x, y, radius, colour(item.gone ? "field-line" : item.type));
      icon(pen, item.gone ? "block" : item.icon, x, y, radius * 1.15, colour("paper"));
      if (trust) {
        circle(pen, x + radius, y - radius + 2, 9, colour(`${trust.ink}-bg`));
        icon(pen, trust.icon, x + radius, y - radius + 2, 14, colour(trust.ink));
      }
      pen.restore();
    },
    drawExternalLabel() {
      pen.save();
      pen.font = item.type === "project" ? "700 15px Inter, sans-serif" : "500 13px Inter, sans-serif";
      pen.globalAlpha = standing(item.id) === "faint" ? 0.25 : 1;
      Object.assign(pen, { textAlign: "center", textBaseline: "top", textRendering: "geometricPrecision", lineJoin: "round", lineWidth: 5 });
      Object.assign(pen, { strokeStyle: colour("shade"), fillStyle: colour(item.gone ? "soft" : "ink") });
      lines ??= twoLines(pen, item.words);
      for (const paint of ["strokeText", "fillText"]) {
        lines.forEach((line, at) => pen[paint](line, x, y + radius + 10 + at * LINE_HEIGHT));
      }
      pen.restore();
    },
  });
  return { id: item.id, shape: "custom", size: radius + 5, ctxRenderer };
}

export function edgeLook(link, faint) {
  const structural = link.kind === "in_project";
  return {
    id: link.id,
    from: link.from,
    to: link.to,
    // The moving dashes of a `derived_from` link lie under this line.
    width: structural ? 1 : link.kind === "derived_from" ? 0.4 : 2,
    length: structural ? 190 : 110,
    dashes: ["proposed_from", "would_change"].includes(link.kind) && [2, 5],
    arrows: { to: { enabled: !structural, scaleFactor: 0.65 } },
    color: { color: colour(link.kind), opacity: faint ? 0.15 : 1, inherit: false },
  };
}
