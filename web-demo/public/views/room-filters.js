/** @import { Filter } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { onSubmit } from "../shared/presses.js";
import { Rows } from "../shared/rows.js";
import { MAPS, MODES, RATINGS } from "../state/game.js";
import { drawActivity, setBadge } from "./controls.js";
import { find, words } from "./dom.js";
import { redrawOn } from "./redraw.js";

/** @type {Record<string, Filter | undefined>} */
const STATES = {
  waiting: { state: "waiting" },
  playing: { state: "playing" },
  watch: { state: "playing", spectate: true },
};

/**
 * The game modes, with any other bucket that is trending, and the filters that the server applies.
 *
 * @param {Lobby} lobby
 */
export function mountRoomFilters({ browser, trending }) {
  const form = find("filters", HTMLFormElement);
  const toggle = find("toggle-filters", HTMLElement);
  const search = find("search", HTMLInputElement);
  const map = find("filter-map", HTMLSelectElement);
  const rating = find("filter-rating", HTMLSelectElement);
  const free = find("filter-free", HTMLSelectElement);
  const state = find("filter-state", HTMLSelectElement);
  const open = find("filter-open", HTMLInputElement);
  const modes = new Rows(find("modes", HTMLElement), drawMode);

  /** @returns {Filter} */
  function readFilter() {
    const name = search.value.trim();
    const range = RATINGS.get(rating.value);
    const meta = { ...(map.value && { map: map.value }), ...(range && { rating: range }) };
    return {
      ...(name && { name }),
      ...(free.value && { min_free: Number(free.value) }),
      ...STATES[state.value],
      ...(open.checked && { has_password: false }),
      ...(Object.keys(meta).length > 0 && { meta }),
    };
  }

  /** @param {{ key: string, pressed: boolean, activity: number }} mode */
  function drawMode({ key, pressed, activity }) {
    const onclick = () => browser.show({ bucket: key });
    const button = el(
      "button",
      { class: "small", "aria-pressed": String(pressed), onclick },
      words("name", MODES.get(key) ?? key),
      activity > 0 && drawActivity(activity),
    );
    return el("li", {}, button);
  }

  map.append(...MAPS.map((name) => new Option(name)));
  rating.append(...[...RATINGS.keys()].map((title) => new Option(title)));
  form.oninput = () => browser.show({ filter: readFilter() });
  form.onreset = () => browser.show({ filter: {} });
  onSubmit(form, () => {});
  toggle.onclick = () => {
    form.hidden = !form.hidden;
    toggle.ariaExpanded = String(!form.hidden);
  };

  redrawOn([browser.changed, trending.changed], () => {
    const { meta, ...rest } = browser.filter;
    // One choice sets both `spectate` and `state`.
    const chosen = Object.keys({ ...rest, ...meta }).filter((key) => key !== "spectate");
    setBadge("filters-badge", chosen.length);
    const busy = new Map(trending.buckets.map(({ bucket, activity }) => [bucket, activity]));
    const buckets = new Set([...MODES.keys(), ...[...busy.keys(), browser.list.bucket].sort()]);
    modes.show(
      [...buckets].map((key) => ({
        key,
        pressed: key === browser.list.bucket,
        activity: Math.ceil(busy.get(key) ?? 0),
      })),
    );
  });
}
