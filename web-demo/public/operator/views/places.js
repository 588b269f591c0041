// What the backend has put on the globe or on a map. The API gives nobody a player's location.
/** @import { Api, Cursor } from "../api.js" */
/** @import { GamePlace, View } from "../types.js" */
import { button, el, setText } from "../../shared/dom.js";
import { path } from "../api.js";
import { ask } from "../parts/ask.js";
import { featureView } from "../parts/feature.js";
import { actions, field } from "../parts/form.js";
import { formatCount, formatRate, spellOutControls } from "../parts/format.js";
import { aside, code, hashOf, relativeTime } from "../parts/labels.js";
import { formatPoint, locationFields } from "../parts/location.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { goTo } from "../parts/search.js";

const OFF = "Set nearby.enabled = true in the settings of every node.";
const NONE = "Add an NPC or an event for players to find. Players’ own locations are never shown.";

/** @param {Api} api */
export function placesView(api) {
  const off = blank("places", "Locations are off", OFF);
  const read = () => api.get("/places", { limit: 1 });
  return featureView(off, read, () => placeList(api));
}

/**
 * @param {Api} api
 * @returns {View}
 */
function placeList(api) {
  /** @type {Record<string, string> | null} A location and a radius. */
  let circle = null;
  const search = circleForm();
  const empty = el("div");
  const places = pagedPanel({
    title: "",
    tools: button("Add a place", () => askToAdd(api).then(refresh), {
      class: "primary",
      ...needs("settings"),
    }),
    rows: table((/** @type {GamePlace} */ { id }) => id, {
      Place: ({ id }) => el("b", {}, code(id)),
      Location: (place) => [formatPoint(place.location), drawDistance(place)],
      Expires: ({ expires }) => (expires === null ? "Never" : relativeTime(expires)),
      Meta: drawMeta,
      Actions: ({ id }) =>
        button("Remove", () => askToRemove(api, id).then(refresh), {
          class: "harmful",
          ...needs("settings"),
        }),
    }),
    empty,
    async load(cursor) {
      /** @type {{ places: GamePlace[], next?: Cursor }} */
      const page = await (circle
        ? api.get("/nearby/places", circle)
        : api.get("/places", { cursor, limit: 20 }));
      return [page.places, page.next ?? null];
    },
  });

  /** @returns {Promise<void>} */
  function refresh() {
    return places.refresh();
  }

  return {
    root: el("div", { class: "stack place-list" }, search.root, places.root),
    open(_, query) {
      circle = query.has("radius") ? Object.fromEntries(query) : null;
      search.fill(query);
      setText(places.heading, circle ? "Nearest places" : "All places");
      empty.replaceChildren(
        circle ? blank("places", "No place is that near") : blank("places", "No places yet", NONE),
      );
      places.reset();
      return circle ? places.heading : undefined;
    },
    refresh,
  };
}

/** Its values live in the URL, so that a search survives a reload and Back. */
function circleForm() {
  const radius = el("input", { type: "number", required: true, step: "any", min: 0 });
  const radiusField = field("Radius", radius);
  const location = locationFields((onMap) => {
    for (const label of radiusField.querySelectorAll("label")) {
      setText(label, onMap ? "Radius" : "Radius in metres");
    }
  });
  const all = el("a", { class: "button", href: "#places" }, "Show all");
  const buttons = actions(el("button", { class: "primary" }, "Search"), all);
  const fields = el("div", { class: "coordinates" }, ...location.fields, radiusField, buttons);
  const root = el("form", { class: "form", role: "search" }, location.kind, fields);
  root.addEventListener("submit", (event) => {
    event.preventDefault();
    const texts = Object.entries(location.read()).map(([name, value]) => [name, String(value)]);
    goTo(hashOf("places", "", { ...Object.fromEntries(texts), radius: radius.value }));
  });
  return {
    root,
    /** @param {URLSearchParams} query */
    fill(query) {
      location.fill(query);
      radius.value = query.get("radius") ?? "";
      all.hidden = !query.has("radius");
    },
  };
}

/** @param {GamePlace} place */
function drawDistance({ location, distance }) {
  if (distance === undefined) return null;
  return aside("map" in location ? formatRate(distance) : `${formatCount(distance)} m`, " away");
}

/** @param {GamePlace} place */
function drawMeta({ meta }) {
  const json = spellOutControls(JSON.stringify(meta));
  return json !== "{}" && code(json);
}

/** @param {Api} api */
function askToAdd(api) {
  const write = api.writer();
  const id = el("input", { required: true, autocapitalize: "off", spellcheck: "false" });
  const location = locationFields();
  const minutes = el("input", { type: "number", min: 1 });
  const meta = el("textarea", { rows: 2, spellcheck: "false", placeholder: '{"kind": "shop"}' });
  meta.addEventListener("input", () => {
    meta.setCustomValidity(parseObject(meta.value) ? "" : "Write a JSON object, or nothing.");
  });
  return ask({
    title: ["Add a place"],
    effect: "Players can find it at once, and see its exact location and its meta.",
    body: [
      field("Id", id, "A place that has this id already is replaced."),
      location.kind,
      el("div", { class: "coordinates" }, ...location.fields),
      field("Meta", meta, "Optional. A JSON object of at most 512 bytes."),
      field("Minutes until it expires", minutes, "Optional."),
    ],
    verb: "Add",
    act: () =>
      write("PUT", path`/places/${id.value.trim()}`, {
        location: location.read(),
        meta: parseObject(meta.value),
        ttl_ms: minutes.valueAsNumber * 60_000 || undefined,
      }),
    done: ["Place added"],
  });
}

/**
 * @param {string} text Blank for an empty object.
 * @returns {object | null} Null unless it is a JSON object.
 */
function parseObject(text) {
  try {
    const value = JSON.parse(text.trim() || "{}");
    return typeof value === "object" && !Array.isArray(value) ? value : null;
  } catch {
    return null;
  }
}

/**
 * @param {Api} api
 * @param {string} id
 */
function askToRemove(api, id) {
  const write = api.writer();
  return ask({
    title: ["Remove ", code(id), "?"],
    effect: "Players no longer find it, unless your backend puts it there again.",
    verb: "Remove",
    harmful: true,
    act: () => write("DELETE", path`/places/${id}`),
    done: ["Removed ", code(id)],
  });
}
