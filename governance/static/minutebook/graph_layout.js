// vis-network's forces untangle the links, but know nothing of labels or of the sheet's shape.
// These steps take the places that the forces found, and make room for both.

import { ROOM } from "./graph_look.js";

// How near a link may pass to an item that it doesn't join.
const CLEARANCE = 40;
const cellsFor = (count) => (count > 3 ? 1.7 * count : count);

export function extent(places, axis) {
  const values = places.map((place) => place[axis]);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return { least, size: most - least, middle: (least + most) / 2 };
}

// Linked items start side by side on a ring, from which the forces leave few links crossed.
export function ring(ids, links, centre, radius) {
  const ties = links.filter((link) => link.kind !== "in_project" && ids.includes(link.from) && ids.includes(link.to));
  const place = (at) => {
    const angle = (2 * Math.PI * at) / ids.length;
    return { x: centre.x + radius * Math.cos(angle), y: centre.y + radius * Math.sin(angle) };
  };
  const hubInTheMiddle = ([hub, ...rest]) => rest.toSpliced(rest.length >> 1, 0, hub);
  return Object.fromEntries(linkedGroups(ids, ties).flatMap(hubInTheMiddle).map((id, at) => [id, place(at)]));
}

// Each group of linked items gets a patch of its own, so that no stray item seems to be on a link.
export function pack(places, links, ratio) {
  const groups = linkedGroups(Object.keys(places), links);
  const cells = groups.reduce((sum, group) => sum + cellsFor(group.length), 0);
  let rows = Math.max(1, Math.round(Math.sqrt((cells * ROOM.x) / ROOM.y / ratio)));
  const taken = new Set();
  for (const group of groups) {
    const own = Object.fromEntries(group.map((id) => [id, places[id]]));
    shape(own, links.filter((link) => link.from in own), rows, ratio);
    const [x, y] = ["x", "y"].map((axis) => extent(Object.values(own), axis));
    const [wide, tall] = [Math.ceil(x.size / ROOM.x - 0.1) + 1, Math.ceil(y.size / ROOM.y - 0.1) + 1];
    rows = Math.max(rows, tall);
    const { column, row } = claim(taken, wide, tall, rows);
    for (const place of Object.values(own)) {
      place.x += (column + (wide - 1) / 2) * ROOM.x - x.middle;
      place.y += (row + (tall - 1) / 2) * ROOM.y - y.middle;
    }
  }
}

// Pushes apart items whose labels overlap, and moves each off the links that aren't its own.
export function separate(places, links, pinned = {}) {
  const ids = Object.keys(places);
  for (let round = 0, moved = true; moved && round < 200; round++) {
    // An item caught between two that stay has to be given room by them in the end.
    const stays = (id) => round < 60 && id in pinned;
    moved = round < 120 && ids.filter((id) => !stays(id) && stepOffLinks(id, places, links)).length > 0;
    ids.forEach((one, at) => {
      for (const other of ids.slice(at + 1)) {
        const [a, b] = [places[one], places[other]];
        const overlap = { x: ROOM.x - Math.abs(a.x - b.x), y: ROOM.y - Math.abs(a.y - b.y) };
        if (overlap.x < 2 || overlap.y < 2 || (stays(one) && stays(other))) continue;
        const axis = overlap.x / ROOM.x < overlap.y / ROOM.y ? "x" : "y";
        const push = (a[axis] < b[axis] ? -overlap[axis] : overlap[axis]) / 2;
        if (!stays(one)) a[axis] += push;
        if (!stays(other)) b[axis] -= push;
        moved = true;
      }
    });
  }
}

function stepOffLinks(id, places, links) {
  const place = places[id];
  let moved = false;
  for (const link of links) {
    if (link.from === id || link.to === id) continue;
    const [from, to] = [places[link.from], places[link.to]];
    const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
    const [dx, dy] = [(to.x - from.x) / length, (to.y - from.y) / length];
    const along = (place.x - from.x) * dx + (place.y - from.y) * dy;
    const aside = (place.y - from.y) * dx - (place.x - from.x) * dy;
    if (along < 0 || along > length || Math.abs(aside) > CLEARANCE) continue;
    const step = aside < 0 ? -4 : 4;
    place.x -= dy * step;
    place.y += dx * step;
    moved = true;
  }
  return moved;
}

// The largest first.
function linkedGroups(ids, links) {
  const groupOf = new Map(ids.map((id) => [id, [id]]));
  for (const { from, to } of links) {
    if (groupOf.get(from) === groupOf.get(to)) continue;
    const joined = [...groupOf.get(from), ...groupOf.get(to)];
    for (const id of joined) groupOf.set(id, joined);
  }
  return [...new Set(groupOf.values())].sort((a, b) => b.length - a.length);
}

function shape(places, links, mostRows, ratio) {
  const ids = Object.keys(places);
  if (ids.length <= 3 && links.length < ids.length) {
    // A short chain goes in a row, where its links miss the labels.
    const middle = ids.find((id) => links.every((link) => link.from === id || link.to === id));
    const ends = ids.filter((id) => id !== middle);
    return ends.toSpliced(1, 0, middle).forEach((id, at) => Object.assign(places[id], { x: at * ROOM.x, y: 0 }));
  }
  const cells = cellsFor(ids.length);
  const rows = Math.max(2, Math.min(mostRows, Math.round(Math.sqrt((cells * ROOM.x) / ROOM.y / Math.min(ratio, 1)))));
  const wanted = { x: Math.max(1, Math.round(cells / rows) - 1) * ROOM.x, y: (rows - 1) * ROOM.y };
  const stretch = (loosely) => {
    for (const axis of ["x", "y"]) {
      const { size, middle } = extent(Object.values(places), axis);
      if (loosely && size > 1.15 * wanted[axis]) continue;
      for (const place of Object.values(places)) place[axis] = ((place[axis] - middle) * wanted[axis]) / (size || 1);
    }
  };
  stretch(false);
  separate(places, links);
  // A patch that has grown only a little would otherwise take a whole row or column more.
  stretch(true);
}

// The first free patch of cells, going down each column in turn.
function claim(taken, wide, tall, rows) {
  for (let column = 0; ; column++) {
    for (let row = 0; row + tall <= rows; row++) {
      const cells = Array.from({ length: wide * tall }, (_, at) => `${column + (at % wide)} ${row + Math.floor(at / wide)}`);
      if (cells.some((cell) => taken.has(cell))) continue;
      for (const cell of cells) taken.add(cell);
      return { column, row };
    }
  }
}
