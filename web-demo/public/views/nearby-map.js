/** @import { NearbyPlace } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
/** @import { Point } from "../state/rules.js" */
import { el } from "../shared/dom.js";
import { patchChildren } from "../shared/patch.js";
import { ISLAND } from "../state/nearby.js";
import { find, icon, words } from "./dom.js";
import { redrawOn } from "./redraw.js";

const CENTRE = { x: ISLAND.width / 2, y: ISLAND.height / 2 };
const STEP = 50;
/** @type {Record<string, Point | undefined>} */
const KEYS = {
  ArrowLeft: { x: -STEP, y: 0 },
  ArrowRight: { x: STEP, y: 0 },
  ArrowUp: { x: 0, y: -STEP },
  ArrowDown: { x: 0, y: STEP },
  Enter: { x: 0, y: 0 },
  " ": { x: 0, y: 0 },
};

const map = find("nearby-map", HTMLElement);
/** @type {string | undefined} */
let pointedOut;

/**
 * The map on which the player drops a pin. The server gives the backend's places with coordinates,
 * but players and rooms only with a distance, so each of those is a ring around the pin.
 *
 * @param {Lobby} lobby
 */
export function mountNearbyMap({ nearby }) {
  map.onclick = ({ clientX, clientY }) => {
    const { left, top, width } = map.getBoundingClientRect();
    const scale = ISLAND.width / width;
    nearby.place({ x: (clientX - left) * scale, y: (clientY - top) * scale });
    nearby.refresh();
  };
  map.onkeydown = (event) => {
    const [step, from] = [KEYS[event.key], nearby.pin ?? CENTRE];
    if (step) nearby.place({ x: from.x + step.x, y: from.y + step.y });
    else if (event.key === "Delete" || event.key === "Backspace") nearby.place(null);
    else return;
    event.preventDefault();
  };
  // Not for each repeat of a held key, because the server limits how often a location is set.
  map.onkeyup = map.onblur = () => nearby.refresh();

  redrawOn([nearby.changed], () => {
    const { pin, radius, found } = nearby;
    const { users = [], rooms = [], places = [] } = found ?? {};
    const marks = pin
      ? [
          drawRing(pin, radius, "range"),
          ...users.map(({ id, distance }) => drawRing(pin, distance, "user", id)),
          ...rooms.map(({ id, distance }) => drawRing(pin, distance, "room", id)),
          ...places.map(drawPlace),
          put(el("span", { id: "pin" }, icon("pin")), pin),
        ]
      : [el("p", { id: "map-call" }, "Pick any spot to drop your pin")];
    patchChildren(map, marks);
    pointOut(pointedOut);
  });
}

/** @param {string | undefined} key The row whose ring or place should stand out. */
export function pointOut(key) {
  pointedOut = key;
  for (const mark of map.children) {
    mark.classList.toggle("chosen", mark.getAttribute("data-key") === key);
  }
}

/**
 * A place's `meta` is whatever the backend chose.
 *
 * @param {NearbyPlace} place
 */
export function placeOf({ id, meta }) {
  const symbol = String(meta.icon);
  return {
    name: typeof meta.name === "string" ? meta.name : id,
    symbol: document.getElementById(`icon-${symbol}`) ? symbol : "star",
  };
}

/** @param {NearbyPlace} place */
function drawPlace(place) {
  const [{ name, symbol }, { x, y }] = [placeOf(place), place.location];
  const sign = el("span", { class: "sign place" }, icon(symbol));
  const mark = el(
    "span",
    { class: "landmark", "data-key": `place ${place.id}` },
    sign,
    words("name", name),
  );
  return put(mark, { x: x ?? 0, y: y ?? 0 });
}

/**
 * @param {Point} centre
 * @param {number} radius
 * @param {"range" | "user" | "room"} kind
 * @param {string} id
 */
function drawRing(centre, radius, kind, id = "") {
  const ring = el("span", { class: `ring ${kind}`, "data-key": `${kind} ${id}` });
  ring.style.width = `${(200 * radius) / ISLAND.width}%`;
  return put(ring, centre);
}

/**
 * @param {HTMLElement} mark
 * @param {Point} point
 */
function put(mark, { x, y }) {
  mark.style.left = `${(100 * x) / ISLAND.width}%`;
  mark.style.top = `${(100 * y) / ISLAND.height}%`;
  return mark;
}
