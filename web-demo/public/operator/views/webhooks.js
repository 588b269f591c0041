/** @import { Api, Cursor } from "../api.js" */
/** @import { FailedWebhook } from "../types.js" */
import { explainFailedWrite, path } from "../api.js";
import { ask } from "../parts/ask.js";
import { button, el } from "../parts/dom.js";
import { actions, onSubmit } from "../parts/form.js";
import { aside, code, relativeTime, tag, written } from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { list } from "../parts/rows.js";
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
  const failed = pagedPanel({
    title: "Undelivered events, oldest first",
    rows: list("events", ({ id }) => id, drawEvent),
    empty: blank(
      "done",
      "Nothing undelivered",
      "An event lands here once it has used up its attempts.",
    ),
    onCount,
    async load(cursor) {
      /** @type {{ events: FailedWebhook[], next: Cursor }} */
      const page = await api.get("/webhooks/failed", { cursor });
      return [page.events, page.next];
    },
  });

  /** @param {FailedWebhook} webhook */
  function drawEvent(webhook) {
    const { id, event, cause } = webhook;
    const summary = el(
      "div",
      {},
      el("h3", {}, tag(event.type, "accent"), " ", subject(event)),
      aside("Given up ", relativeTime(webhook.failed), ": ", written(cause)),
    );
    const discard = button("Discard", () => askToDiscard(webhook), { class: "harmful" });
    const body = el("pre", {}, JSON.stringify(event, null, 2));
    return [
      el("div", { class: "toolbar" }, summary, actions(replayButton(id), discard)),
      el("details", {}, el("summary", {}, "Body of ", code(id)), body),
    ];
  }

  /** @param {string} id */
  function replayButton(id) {
    const write = api.writer();
    const form = el("form", {}, el("button", {}, "Replay"));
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

  return { root: failed.root, refresh: failed.refresh };
}
