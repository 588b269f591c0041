// The tables that can change live, and how their entries and changes are shown.
import { el } from "../../shared/dom.js";
import { spellOutControls } from "../parts/format.js";
import { code, relativeTime } from "../parts/labels.js";

/**
 * @typedef {Record<string, unknown>} Entry
 * @typedef {{ table: string, name: string }} EntryId
 *
 * @typedef {object} SettingChange
 * @property {number} version
 * @property {string} table
 * @property {string} name
 * @property {"set" | "disable" | "delete"} action
 * @property {Entry | null} value
 * @property {Entry | null} previous
 * @property {number | null} rollback_to
 * @property {string} key
 * @property {number} ts
 *
 * @typedef {object} Setting
 * @property {string} table
 * @property {string} name
 * @property {"file" | "live" | "disabled"} source
 * @property {Entry | null} value
 * @property {Entry | null} file
 * @property {SettingChange | null} change
 * @property {string | null} refused
 *
 * @typedef {object} SettingsTable
 * @property {string} name
 * @property {string} title
 * @property {string} ifOff What it does to players when an entry goes.
 * @property {(item: string) => Entry} example Gets one of the game's items.
 */

/** A longer entry is folded. */
const UNFOLDED_LENGTH = 400;

/** @type {[SettingsTable, ...SettingsTable[]]} */
export const TABLES = [
  {
    name: "queues",
    title: "Queues",
    ifOff: "Those who wait are sent out of the queue.",
    example: () => ({ teams: { red: 2, blue: 2 } }),
  },
  {
    name: "boards",
    title: "Boards",
    ifOff: "Its scores are kept.",
    example: () => ({ keep: "best", period: "weekly" }),
  },
  {
    name: "buckets",
    title: "Bucket rules",
    ifOff: "Players keep the seats that they have.",
    example: () => ({ max_capacity: 8, enter: { guests: false } }),
  },
  {
    name: "items",
    title: "Items",
    ifOff: "Players keep the item, and see it again when it returns.",
    example: () => ({ max: 1000, tradable: false }),
  },
  {
    name: "checkins",
    title: "Check-ins",
    ifOff: "Streaks are kept.",
    example: (item) => ({ time_zone: "UTC", rewards: [{ [item]: 1 }, { [item]: 2 }] }),
  },
  {
    name: "quests",
    title: "Quests",
    ifOff: "Progress is kept.",
    example: (item) => ({ event: "win", count: 3, period: "daily", reward: { [item]: 1 } }),
  },
  {
    name: "shop",
    title: "Shop",
    ifOff: "Players keep what they have bought.",
    example: (item) => ({ cost: { [item]: 2 }, reward: { [item]: 1 }, limit: 1 }),
  },
  {
    name: "draws",
    title: "Draws",
    ifOff: "Pity is kept.",
    example: (item) => ({
      cost: { [item]: 2 },
      prizes: [
        { weight: 9, reward: { [item]: 1 } },
        { weight: 1, reward: { [item]: 5 }, rare: true },
      ],
    }),
  },
  {
    name: "words",
    title: "Word lists",
    ifOff: "Its words no longer count in new text.",
    example: () => ({}),
  },
];

/** @param {string} name An unknown one gives the first table. */
export const tableNamed = (name) => TABLES.find((table) => table.name === name) ?? TABLES[0];

/** @param {EntryId} id */
export const entryName = ({ table, name }) => code(`${table}.${name}`);

/** @param {SettingChange} change */
export const drawAuthor = ({ version, key, ts }) => [
  `Version ${version}, by `,
  code(key),
  " ",
  relativeTime(ts),
];

/** @param {([label: string, value: Entry | string] | false | null | undefined)[]} values */
export function drawValues(values) {
  const sides = values
    .flatMap((side) => (side ? [side] : []))
    .map(([label, value]) =>
      el(
        "div",
        {},
        el("dt", { class: "aside" }, label),
        el("dd", {}, typeof value === "string" ? el("p", { class: "json" }, value) : draw(value)),
      ),
    );
  return sides.length > 0 && el("dl", { class: "sides" }, ...sides);
}

/** @param {Entry} entry */
function draw(entry) {
  const lines = Object.entries(entry).map(([key, value]) => `${key}: ${oneLine(value)}`);
  if (!lines.length) return el("p", { class: "json" }, "The defaults");
  const text = spellOutControls(lines.join("\n"));
  const whole = el("pre", { class: "json" }, text);
  if (text.length <= UNFOLDED_LENGTH) return whole;
  return el("details", {}, el("summary", {}, el("code", {}, `${text.slice(0, 80)}…`)), whole);
}

/** @param {unknown} value As JSON, with spaces at which a line can break. */
const oneLine = (value) => JSON.stringify(value, null, 1).replace(/\n */g, " ");
