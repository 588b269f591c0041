/** @import { Child } from "../../shared/dom.js" */
import { el, setText } from "../../shared/dom.js";
import { formatRelative } from "./format.js";

/**
 * Text that a player wrote. Its box holds in right-to-left overrides and stacked marks.
 *
 * @param {string} text
 */
export const written = (text) => el("bdi", { class: "written" }, text);

/** @param {string} id */
export const code = (id) => el("code", { class: "written" }, id);

/** @param {Child[]} children A second, quieter line. */
export const aside = (...children) => el("div", { class: "aside" }, ...children);

/**
 * @param {string} text
 * @param {"good" | "warn" | "bad" | "accent" | ""} tone
 */
export const tag = (text, tone = "") => el("span", { class: `tag ${tone}` }, text);

/**
 * @param {string} view
 * @param {string} subject
 * @param {Record<string, string>} query Empty values are left out.
 */
export function hashOf(view, subject, query = {}) {
  const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#${view}${subject && `/${encodeURIComponent(subject)}`}${search && `?${search}`}`;
}

/** @param {{ id: string, name: string }} room */
export const roomLink = ({ id, name }) =>
  el("a", { href: hashOf("rooms", "", { room: id }) }, written(name));

/** @param {{ id: string, name?: string | null }} user */
export function userLink({ id, name }) {
  // Records from before keys had names say "Server".
  if (!id) return name && name !== "Server" ? code(name) : el("span", {}, "API");
  return el("a", { href: hashOf("players", id) }, name ? written(name) : code(id));
}

/** @param {number} ts */
export function relativeTime(ts) {
  const date = new Date(ts);
  const attributes = { class: "relative", datetime: date.toISOString(), title: date.toString() };
  return el("time", attributes, formatRelative(ts));
}

/** @param {Element} root */
export function updateRelativeTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    if (time.matches(".relative")) setText(time, formatRelative(Date.parse(time.dateTime)));
  }
}

/**
 * A number, with a bar that shows it as a share.
 *
 * @param {string} text
 * @param {number} share From 0 to 1.
 */
export function gauge(text, share) {
  const bar = el("span", { class: "bar" });
  bar.style.setProperty("--share", `${Math.round(share * 100)}%`);
  return el("span", { class: "gauge" }, el("span", {}, text), bar);
}
