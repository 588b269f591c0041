import { svg } from "../../shared/dom.js";

const OUTLINES = {
  overview: "M3 12h4l3-8 4 16 3-8h4",
  activity: "M5 20v-6M10 20V9M15 20v-8M20 20V4",
  rooms: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  matches: "M7 4h10v6a5 5 0 0 1-10 0zM7 6H4c0 3 1 5 3 5M17 6h3c0 3-1 5-3 5M12 15v5M8 20h8",
  players: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 21c0-3.5 3.5-5.5 8-5.5s8 2 8 5.5",
  guilds: "M12 3 4.5 6v6c0 4.5 3 7.5 7.5 9 4.5-1.5 7.5-4.5 7.5-9V6z",
  boards: "M9 20V5h6v15M9 10H3v10h18v-7h-6",
  places: "M12 21c-4-4-7-7.5-7-11a7 7 0 0 1 14 0c0 3.5-3 7-7 11zM12 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  economy:
    "M12 4C8 4 5 5.3 5 7s3 3 7 3 7-1.3 7-3-3-3-7-3zM5 7v10c0 4 14 4 14 0V7M5 12c0 4 14 4 14 0",
  codes: "M3 6h18v4a2 2 0 0 0 0 4v4H3v-4a2 2 0 0 0 0-4zM14 6v2M14 11v2M14 16v2",
  mail: "M3 5h18v14H3zM3 7l9 6 9-6",
  reports: "M5 21V4h14l-3 4.5 3 4.5H5",
  sanctions: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM5.7 5.7l12.6 12.6",
  audit: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5 21 21M8 9h5M8 12h5",
  log: "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
  settings: "M4 7h9M17 7h3M15 4v6M4 17h3M11 17h9M9 14v6",
  webhooks: "M13 3 5 14h6l-1 7 9-11h-6z",
  notice: "M4 9v6h4l9 5V4L8 9zM21 10v4",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  remove: "M6 6l12 12M18 6 6 18",
  done: "M5 12.5l5 5L19 7",
  trouble: "M12 4 2.5 20h19zM12 10v4M12 17v.1",
};

/** @typedef {keyof typeof OUTLINES} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: OUTLINES[name] }));
}
