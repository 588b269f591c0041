// On the overview: the nodes whose settings are not those of the others.
/** @import { NodeReport } from "../types.js" */
import { el } from "../../shared/dom.js";
import { plural } from "../parts/format.js";
import { code, tag } from "../parts/labels.js";
import { panel } from "../parts/panel.js";
import { list } from "../parts/rows.js";

/** A change takes up to 2 s to reach a node, and its next report another second. */
const BEHIND_AFTER_MS = 4000;

/**
 * @typedef {{ id: string, host: string | null }} Named
 * @typedef {{ mark: string, text: string, sides: Named[][] }} Trouble
 */

/** Hidden while all nodes agree. */
export function nodeSettingsPanel() {
  /** @type {Map<string, number>} When each node that is behind first reported so. */
  let behindSince = new Map();
  const rows = list("notices", (trouble) => trouble.mark + trouble.text, drawTrouble);
  const { root } = panel("Settings that differ", rows.root);
  root.classList.add("settings");

  /**
   * @param {NodeReport[]} nodes
   * @param {string[]} disagreements
   */
  function show(nodes, disagreements) {
    const newest = Math.max(...nodes.map((node) => node.settings_version));
    const behind = nodes.filter((node) => node.settings_version < newest);
    behindSince = new Map(behind.map(({ id, ts }) => [id, behindSince.get(id) ?? ts]));
    const late = behind.filter(({ id, ts }) => ts - (behindSince.get(id) ?? ts) >= BEHIND_AFTER_MS);
    const refusing = nodes.filter((node) => node.settings_refused > 0);
    const troubles = [
      ...splits(nodes, disagreements),
      ...alike("Behind", late, ({ settings_version }) => {
        return `Version ${settings_version} of the live settings is in force, and not ${newest}.`;
      }),
      ...alike("Refused", refusing, ({ settings_refused }) => {
        return `The file does not fit ${plural(settings_refused, "live change")}. The log says why.`;
      }),
    ];
    rows.show(troubles);
    root.hidden = !troubles.length;
  }

  return { root, show };
}

/**
 * One trouble for all the sections that divide the nodes in the same way.
 *
 * @param {NodeReport[]} nodes
 * @param {string[]} sections
 * @returns {Trouble[]}
 */
function splits(nodes, sections) {
  /** @param {string} section A node of an earlier release reports none, and is on no side. */
  const sidesOf = (section) => [...groupBy(nodes, ({ file }) => file[section]).values()].map(names);
  const bySides = groupBy(sections, (section) => JSON.stringify(sidesOf(section)));
  return [...bySides].map(([sides, those]) => ({
    mark: "Files differ",
    text: `In ${those.join(", ")}. Each line has nodes that agree.`,
    sides: JSON.parse(sides),
  }));
}

/**
 * @param {string} mark
 * @param {NodeReport[]} nodes
 * @param {(node: NodeReport) => string} describe
 * @returns {Trouble[]}
 */
const alike = (mark, nodes, describe) =>
  [...groupBy(nodes, describe)].map(([text, those]) => ({ mark, text, sides: [names(those)] }));

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string | undefined} keyOf An item without a key is left out.
 */
function groupBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return groups;
}

/** @param {NodeReport[]} nodes */
const names = (nodes) => nodes.map(({ id, host }) => ({ id, host }));

/** @param {Trouble} trouble */
function drawTrouble({ mark, text, sides }) {
  /** @param {Named} node */
  const drawNode = ({ id, host }) => el("span", {}, host && el("b", {}, `${host} `), code(id));
  return [
    el("p", {}, tag(mark, "warn"), " ", text),
    ...sides.map((side) => el("p", { class: "quote names" }, ...side.map(drawNode))),
  ];
}
