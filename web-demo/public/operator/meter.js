/** @import { Census, NodeReport } from "./types.js" */

export const HISTORY_MS = 15 * 60_000;
export const AVERAGE_MS = 5000;
/** Nodes report once a second. */
const SILENT_AFTER_MS = 3500;

/**
 * @typedef {{ messages: number, deliveries: number, relayed: number }} Rates Per second.
 * @typedef {{ report: NodeReport, silent: boolean, rates: Rates | null }} NodeState
 * @typedef {{ at: number, online?: number, nodes?: number } & Partial<Rates>} Sample
 *   What was not known at the time is absent.
 */

/**
 * Turns the nodes' running totals into rates. Each node is compared only with its own earlier
 * reports, so one that joins, restarts or leaves makes no spike.
 */
export class Meter {
  /** @type {Sample[]} */
  samples = [];
  /** @type {NodeState[] | null} Null before the first census. */
  nodes = null;
  /** @type {string[]} The sections in which the nodes' files differ. */
  disagreements = [];
  /** @type {Map<string, NodeReport[]>} */
  #trails = new Map();

  /**
   * @param {Census} census
   * @param {number} at
   */
  record({ online, nodes, disagreements }, at) {
    this.disagreements = disagreements;
    this.#trails = new Map(
      nodes.map((report) => [report.id, extend(this.#trails.get(report.id) ?? [], report)]),
    );
    // The server's clock, which the browser's may be far from.
    const newest = Math.max(...nodes.map(({ ts }) => ts));
    this.nodes = nodes.map((report) => {
      const silent = newest - report.ts > SILENT_AFTER_MS;
      const [oldest = report] = this.#trails.get(report.id) ?? [];
      return { report, silent, rates: silent ? null : ratesBetween(oldest, report) };
    });

    const known = this.nodes.flatMap(({ rates }) => rates ?? []);
    /** @param {keyof Rates} name */
    const total = (name) =>
      known.length ? known.reduce((sum, rates) => sum + rates[name], 0) : undefined;
    this.#add({
      at,
      online,
      nodes: this.nodes.filter(({ silent }) => !silent).length,
      messages: total("messages"),
      deliveries: total("deliveries"),
      relayed: total("relayed"),
    });
  }

  /** @param {number} at When a census failed. */
  miss(at) {
    this.#trails.clear();
    this.#add({ at });
  }

  /** @param {Sample} sample */
  #add(sample) {
    this.samples = [...this.samples.filter(({ at }) => sample.at - at <= HISTORY_MS), sample];
  }
}

/**
 * @param {NodeReport[]} trail A node's reports, oldest first.
 * @param {NodeReport} report
 */
function extend(trail, report) {
  const last = trail.at(-1);
  if (last?.started !== report.started || report.ts < last.ts) return [report];
  if (report.messages < last.messages || report.deliveries < last.deliveries) return [report];
  if (report.ts === last.ts) return trail;
  return [...trail.filter((each) => each === last || report.ts - each.ts <= AVERAGE_MS), report];
}

/**
 * @param {NodeReport} earlier
 * @param {NodeReport} later
 * @returns {Rates | null}
 */
function ratesBetween(earlier, later) {
  const seconds = (later.ts - earlier.ts) / 1000;
  if (seconds < 0.5) return null;
  return {
    messages: (later.messages - earlier.messages) / seconds,
    deliveries: (later.deliveries - earlier.deliveries) / seconds,
    relayed: (later.relayed - earlier.relayed) / seconds,
  };
}
