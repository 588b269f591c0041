// A point on the globe or on one of the game's maps: its fields, and its words.
/** @import { Point } from "../types.js" */
import { el } from "../../shared/dom.js";
import { field, segments } from "./form.js";

const MAP_REACH = 1e9;

/** @param {number} reach */
const coordinate = (reach) =>
  el("input", { type: "number", required: true, step: "any", min: -reach, max: reach });

/** @param {(onMap: boolean) => void} [onChoice] */
export function locationFields(onChoice) {
  const [lat, lon] = [coordinate(90), coordinate(180)];
  const [x, y] = [coordinate(MAP_REACH), coordinate(MAP_REACH)];
  const map = el("input", { required: true, autocapitalize: "off", spellcheck: "false" });
  const ofGlobe = [field("Latitude", lat), field("Longitude", lon)];
  const ofMap = [field("Map", map), field("x", x), field("y", y)];
  const kind = segments(
    "Where",
    [
      ["On the globe", "globe"],
      ["On a map", "map"],
    ],
    (choice) => {
      const onMap = choice === "map";
      lat.disabled = lon.disabled = onMap;
      map.disabled = x.disabled = y.disabled = !onMap;
      for (const each of ofGlobe) each.hidden = onMap;
      for (const each of ofMap) each.hidden = !onMap;
      onChoice?.(onMap);
    },
  );
  kind.choose("globe");

  return {
    kind: kind.root,
    fields: [...ofGlobe, ...ofMap],
    /** @returns {Point} */
    read: () =>
      map.disabled
        ? { lat: lat.valueAsNumber, lon: lon.valueAsNumber }
        : { map: map.value.trim(), x: x.valueAsNumber, y: y.valueAsNumber },
    /** @param {URLSearchParams} query */
    fill(query) {
      for (const [name, input] of Object.entries({ lat, lon, map, x, y })) {
        input.value = query.get(name) ?? "";
      }
      kind.choose(query.has("map") ? "map" : "globe");
    },
  };
}

/** @param {Point} point */
export function formatPoint(point) {
  if ("map" in point) return `${point.x}, ${point.y} on ${point.map}`;
  const { lat, lon } = point;
  return `${Math.abs(lat)}°\u00a0${lat < 0 ? "S" : "N"}, ${Math.abs(lon)}°\u00a0${lon < 0 ? "W" : "E"}`;
}
