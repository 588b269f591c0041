// The batches of redeem codes, and the form that makes one.
/** @import { Api, Cursor } from "../api.js" */
/** @import { CodeBatch, View } from "../types.js" */
import { button, el } from "../../shared/dom.js";
import { amountsField, drawAmounts } from "../parts/amounts.js";
import { ask } from "../parts/ask.js";
import { expiryField, field, segments } from "../parts/form.js";
import { aside, hashOf, relativeTime, written } from "../parts/labels.js";
import { blank, pagedPanel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { batchPage, batchTitle, drawState, drawUses, withState } from "./code-batch.js";

/**
 * @param {Api} api
 * @param {string[]} items
 * @returns {View}
 */
export function codesView(api, items) {
  /** @type {ReturnType<typeof batchPage> | null} */
  let chosen = null;
  const batches = pagedPanel({
    title: "Batches",
    tools: button("Make codes", make, { class: "primary" }),
    rows: table((/** @type {ReturnType<typeof withState>} */ { id }) => id, {
      Batch: (batch) => [
        el("a", { href: hashOf("codes", batch.id) }, batchTitle(batch)),
        batch.note && aside(written(batch.note)),
      ],
      Reward: ({ reward }) => drawAmounts(reward),
      Redeemed: drawUses,
      State: drawState,
      Made: ({ ts }) => relativeTime(ts),
    }),
    empty: blank("codes", "No codes yet", "Make a batch for one use each, or one code to share."),
    async load(cursor) {
      /** @type {{ batches: CodeBatch[], next: Cursor }} */
      const page = await api.get("/codes", { cursor, limit: 20 });
      return [page.batches.map(withState), page.next];
    },
  });
  const root = el("div", { class: "codes" });

  async function make() {
    const id = await askForCodes(api, items);
    if (!id) return;
    batches.reset();
    location.hash = hashOf("codes", id);
  }

  return {
    root,
    open(id) {
      chosen = id ? batchPage(api, id) : null;
      root.replaceChildren((chosen ?? batches).root);
      return chosen?.heading;
    },
    refresh: () => (chosen ?? batches).refresh(),
  };
}

/**
 * @param {Api} api
 * @param {string[]} items
 * @returns {Promise<string | undefined>} The id of the batch, if one was made.
 */
async function askForCodes(api, items) {
  const write = api.writer();
  const count = el("input", { type: "number", required: true, min: 1, max: 1_000_000 });
  const code = el("input", { required: true, maxlength: 64, spellcheck: "false" });
  const cap = el("input", { type: "number", min: 1, max: Number.MAX_SAFE_INTEGER });
  const note = el("input", { maxlength: 200, dir: "auto" });
  const [reward, expiry] = [amountsField("Reward", items), expiryField()];
  const ofBatch = field("How many", count, "Up to a million.");
  const ofShared = el(
    "div",
    { class: "form" },
    field("Code", code, "Letter case, spaces and hyphens do not count."),
    field("Most uses", cap, "Optional. Each player can use it once."),
  );
  const kind = segments(
    "Kind",
    [
      ["For one use each", "batch"],
      ["One shared code", "shared"],
    ],
    (choice) => {
      count.disabled = ofBatch.hidden = choice === "shared";
      code.disabled = cap.disabled = ofShared.hidden = choice === "batch";
    },
  );
  kind.choose("batch");

  let id;
  const noteField = field("Note", note, "Optional. Players do not see it.");
  await ask({
    title: ["Make codes"],
    effect: "They work until they expire or you withdraw them.",
    body: [kind.root, ofBatch, ofShared, reward.root, expiry.root, noteField],
    verb: "Make codes",
    async act() {
      const codes = count.disabled
        ? { code: code.value, max_uses: cap.valueAsNumber || undefined }
        : { count: count.valueAsNumber };
      const terms = { reward: reward.read(), expires: expiry.read(), note: note.value.trim() };
      id = (await write("POST", "/codes", { ...codes, ...terms })).batch;
    },
    done: ["Codes made"],
  });
  return id;
}
