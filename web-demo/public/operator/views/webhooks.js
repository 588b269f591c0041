/** @import { Api, Cursor } from "../api.js" */
/** @import { FailedWebhook, RetriedWebhooks } from "../types.js" */
import { button, el } from "../../shared/dom.js";
import { onSubmit } from "../../shared/presses.js";
import { explainFailedWrite, path } from "../api.js";
import { ask } from "../parts/ask.js";
import { actions } from "../parts/form.js";
import { formatCount } from "../parts/format.js";
import { aside, code, relativeTime, tag, written } from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { list, table } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { toast } from "../parts/toast.js";

/** @param {FailedWebhook["event"]} event */
function subject({ data }) {
  return written(data.room?.name ?? data.board ?? data.job ?? "");
}

/**
 * @param {Api} api
 * @param {(count: string) => void} onCount
 */
export function webhooksView(api, onCount) {
  const waiting = { retried: 0, failed: 0, more: false };
  /** @param {Partial<typeof waiting>} news */
  function tally(news) {
    const { retried, failed, more } = Object.assign(waiting, news);
    const all = retried + failed;
    onCount(all > 99 ? "99+" : `${all || ""}${more ? "+" : ""}`);
  }

  const retried = pagedPanel({
    title: "Being retried",
    rows: table((/** @type {RetriedWebhooks} */ { type }) => type, {
      Events: ({ type, count }) => [tag(type, "warn"), " ", el("b", {}, formatCount(count))],
      "Last cause": ({ cause, failed }) => [written(cause), aside(relativeTime(failed))],
      Oldest: ({ oldest }) => relativeTime(oldest),
      "Most attempts": ({ attempts }) => formatCount(attempts),
      "Next attempt": ({ next_attempt }) =>
        next_attempt > Date.now() ? relativeTime(next_attempt) : "Due",
    }),
    empty: blank("done", "Nothing is being retried", "An event shows here once an attempt fails."),
    async load() {
      /** @type {{ types: RetriedWebhooks[] }} */
      const { types } = await api.get("/webhooks/retrying");
      tally({ retried: types.reduce((sum, each) => sum + each.count, 0) });
      return [types, null];
    },
  });

  const replayAll = button("Replay all", askToReplayAll, { hidden: true, ...needs("settings") });
  const failed = pagedPanel({
    title: "Given up, oldest first",
    tools: replayAll,
    rows: list("events", ({ id }) => id, drawEvent),
    empty: blank(
      "webhooks",
      "Nothing was given up",
      "An event lands here once it has used up its attempts.",
    ),
    async load(cursor) {
      /** @type {{ events: FailedWebhook[], next: Cursor }} */
      const { events, next } = await api.get("/webhooks/failed", { cursor });
      if (cursor === null) tally({ failed: events.length, more: next !== null });
      replayAll.hidden = cursor === null && !events.length;
      return [events, next];
    },
  });

  async function askToReplayAll() {
    const write = api.writer();
    const queued = await ask({
      title: ["Replay every event that was given up?"],
      effect: "They are sent to the backend again, oldest first, each with all of its attempts.",
      verb: "Replay all",
      act: () => write("POST", "/webhooks/replay"),
      done: ["They are being queued for delivery"],
    });
    if (queued) failed.turnTo([]);
  }

  /** @param {FailedWebhook} webhook */
  function drawEvent(webhook) {
    const { id, event, cause } = webhook;
    const summary = el(
      "div",
      {},
      el("h3", {}, tag(event.type, "accent"), " ", subject(event)),
      aside("Given up ", relativeTime(webhook.failed), ": ", written(cause)),
    );
    const discard = button("Discard", () => askToDiscard(webhook), {
      class: "harmful",
      ...needs("settings"),
    });
    const body = el("pre", {}, JSON.stringify(event, null, 2));
    return [
      el("div", { class: "toolbar" }, summary, actions(replayButton(id), discard)),
      el("details", {}, el("summary", {}, "Body of ", code(id)), body),
    ];
  }

  /** @param {string} id */
  function replayButton(id) {
    const write = api.writer();
    const form = el("form", needs("settings"), el("button", {}, "Replay"));
    onSubmit(form, async () => {
      try {
        await write("POST", path`/webhooks/failed/${id}/replay`);
        toast(["Queued for delivery"]);
      } catch (error) {
        toast([explainFailedWrite(error)], "trouble");
      }
      await failed.refresh();
    });
    return form;
  }

  /** @param {FailedWebhook} webhook */
  async function askToDiscard({ id, event }) {
    const write = api.writer();
    await ask({
      title: ["Discard this event?"],
      effect: "The backend will never get it.",
      body: [el("p", { class: "quote" }, code(event.type), " of ", subject(event))],
      verb: "Discard",
      harmful: true,
      act: () => write("DELETE", path`/webhooks/failed/${id}`),
      done: ["Event discarded"],
    });
    await failed.refresh();
  }

  return {
    root: el("div", { class: "stack" }, retried.root, failed.root),
    refresh: () => Promise.all([retried.refresh(), failed.refresh()]),
  };
}
