/** @import { Api } from "../api.js" */
/** @import { Meter, NodeState } from "../meter.js" */
import { el } from "../../shared/dom.js";
import { AVERAGE_MS, HISTORY_MS } from "../meter.js";
import { segments } from "../parts/form.js";
import { formatClock, formatCount, formatRate, formatSpan } from "../parts/format.js";
import { aside, code, gauge, tag } from "../parts/labels.js";
import { blank, panel } from "../parts/panel.js";
import { plot } from "../parts/plot.js";
import { table } from "../parts/rows.js";
import { databasePanel } from "./database.js";
import { nodeSettingsPanel } from "./node-settings.js";

const MINUTE_MS = 60_000;

/** @type {(name: string) => (at: number | null) => string} */
const unit = (name) => (at) => (at === null ? name : `${name} at ${formatClock(at)}`);

/**
 * @param {Api} api
 * @param {Meter} meter
 */
export function overview(api, meter) {
  let spanMs = MINUTE_MS;
  const rate = { caption: unit("per second"), format: formatRate };
  const plots = /** @type {const} */ ([
    [
      "online",
      plot({
        title: "Players online",
        caption: unit("connected"),
        tone: "violet",
        format: formatCount,
      }),
    ],
    [
      "nodes",
      plot({
        title: "Nodes",
        caption: unit("reporting"),
        tone: "green",
        format: formatCount,
        stepped: true,
      }),
    ],
    ["messages", plot({ title: "Messages sent", tone: "blue", ...rate })],
    ["deliveries", plot({ title: "Deliveries", tone: "amber", ...rate })],
    ["relayed", plot({ title: "Moves relayed", tone: "violet", ...rate })],
  ]);
  const spans = segments(
    "Time shown",
    [MINUTE_MS, 5 * MINUTE_MS, HISTORY_MS].map((ms) => [formatSpan(ms), ms]),
    (ms) => {
      spanMs = ms;
      draw();
    },
  );

  const nodes = table((/** @type {NodeState & { share: number }} */ { report }) => report.id, {
    Node: ({ report: { host, id } }) => (host ? [el("b", {}, host), aside(code(id))] : code(id)),
    State: ({ silent }) => (silent ? tag("Silent", "warn") : tag("Up", "good")),
    Version: ({ report }) => report.version,
    Uptime: ({ report }) => formatSpan(report.ts - report.started),
    Connections: ({ report, share }) => gauge(formatCount(report.connections), share),
    "Messages/s": ({ rates }) => formatRate(rates?.messages),
    "Deliveries/s": ({ rates }) => formatRate(rates?.deliveries),
    "Moves/s": ({ rates }) => formatRate(rates?.relayed),
  });
  const noNodes = blank("overview", "No node has reported yet", "Each does so once a second.");
  const database = databasePanel(api);
  const settings = nodeSettingsPanel();

  function draw() {
    for (const [name, { show }] of plots) {
      show(
        meter.samples.map((sample) => ({ at: sample.at, value: sample[name] })),
        spanMs,
      );
    }
    const states = [...(meter.nodes ?? [])].sort((a, b) => a.report.started - b.report.started);
    const connections = states.reduce((sum, { report }) => sum + report.connections, 0) || 1;
    nodes.show(states.map((node) => ({ ...node, share: node.report.connections / connections })));
    nodes.root.hidden = !states.length;
    noNodes.hidden = !nodes.root.hidden;
    settings.show(
      states.map(({ report }) => report),
      meter.disagreements,
    );
  }

  draw();
  const note = `Since this page was opened. Rates are averages over ${formatSpan(AVERAGE_MS)}.`;
  const root = el(
    "div",
    { class: "stack" },
    settings.root,
    el("div", { class: "toolbar" }, el("p", { class: "faint" }, note), spans.root),
    el("div", { class: "plots" }, ...plots.map(([, each]) => each.root)),
    panel("Each node", nodes.root, noNodes).root,
    database.root,
  );
  return { root, draw, refresh: database.refresh };
}
