// One batch of redeem codes.
/** @import { Api, Cursor } from "../api.js" */
/** @import { CodeBatch, CodeClaim } from "../types.js" */
import { button, el, setChildren, setText } from "../../shared/dom.js";
import { patchChildren } from "../../shared/patch.js";
import { asApiError, path } from "../api.js";
import { drawAmounts } from "../parts/amounts.js";
import { ask } from "../parts/ask.js";
import { actions } from "../parts/form.js";
import { formatCount, plural } from "../parts/format.js";
import { aside, code, gauge, relativeTime, tag, userLink, written } from "../parts/labels.js";
import { pagedPanel, panel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { toast } from "../parts/toast.js";

const CODES_SHOWN = 12;
/** The browser needs the file's URL until it has begun to save it. */
const KEEP_FILE_MS = 60_000;

/**
 * A row is drawn again only when its data changes, so the data must say that it has expired.
 *
 * @param {CodeBatch} batch
 */
export function withState(batch) {
  const { withdrawn, expires, uses, max_uses } = batch;
  if (withdrawn !== null) return { ...batch, state: "Withdrawn" };
  if (expires !== null && expires <= Date.now()) return { ...batch, state: "Expired" };
  return { ...batch, state: uses === max_uses ? "Used up" : "Active" };
}

/** @param {ReturnType<typeof withState>} batch */
export function drawState({ state, expires }) {
  if (state !== "Active") return [tag(state, state === "Withdrawn" ? "bad" : "")];
  return [tag(state, "good"), expires !== null && aside("Expires ", relativeTime(expires))];
}

/** @param {CodeBatch} batch */
export const batchTitle = (batch) =>
  written(batch.code ?? `${plural(batch.max_uses ?? 0, "code")} for one use`);

/** @param {CodeBatch} batch */
export function drawUses({ uses, max_uses }) {
  if (max_uses === null) return formatCount(uses);
  return gauge(`${formatCount(uses)} of ${formatCount(max_uses)}`, uses / max_uses);
}

/**
 * @param {Api} api
 * @param {string} id
 */
export function batchPage(api, id) {
  /** @type {CodeBatch | undefined} */
  let batch;
  /** Counts requests, so that a late answer does not replace a newer one. */
  let [asked, answered] = [0, 0];
  const warning = el("p", { class: "banner" });
  const about = el("div");
  const withdraw = button("Withdraw", askToWithdraw, { class: "harmful" });
  const buttons = actions(button("Download CSV", download), withdraw);
  const summary = el("div", { class: "toolbar padded", hidden: true }, about, buttons);
  const facts = table((/** @type {ReturnType<typeof withState>} */ each) => each.id, {
    Reward: ({ reward }) => drawAmounts(reward),
    Redeemed: drawUses,
    State: drawState,
    Made: ({ ts }) => relativeTime(ts),
  });
  const { root: main, heading } = panel("Batch", warning, summary, facts.root);
  const codes = panel("Codes");

  const claims = pagedPanel({
    title: "Who redeemed",
    rows: table((/** @type {CodeClaim} */ { number }) => String(number), {
      Player: ({ user }) => (user === null ? tag("Erased") : userLink({ id: user })),
      Code: (claim) => code(claim.code),
      When: ({ ts }) => relativeTime(ts),
    }),
    empty: el("p", { class: "faint padded" }, "Nobody yet."),
    async load(cursor) {
      /** @type {{ claims: CodeClaim[], next: Cursor }} */
      const page = await api.get(path`/codes/${id}/claims`, { cursor, limit: 20 });
      return [page.claims, page.next];
    },
  });
  facts.root.hidden = codes.root.hidden = claims.root.hidden = true;

  async function refresh() {
    const request = ++asked;
    try {
      /** @type {CodeBatch} */
      const read = await api.get(path`/codes/${id}`);
      if (request < answered) return;
      answered = request;
      show(read);
      await Promise.all([claims.refresh(), read.code === null && codes.root.hidden && showCodes()]);
    } catch (error) {
      setText(warning, asApiError(error).message);
    }
  }

  /** @param {CodeBatch} read */
  function show(read) {
    batch = read;
    setText(warning, "");
    patchChildren(heading, [batchTitle(read)]);
    patchChildren(about, [el("p", {}, read.note && written(read.note)), aside(code(id))]);
    facts.show([withState(read)]);
    withdraw.hidden = read.withdrawn !== null;
    summary.hidden = facts.root.hidden = claims.root.hidden = false;
  }

  async function showCodes() {
    /** @type {{ codes: string[] }} */
    const { codes: all } = await api.get(path`/codes/${id}/codes`);
    const lines = all.slice(0, CODES_SHOWN).map((text) => el("li", {}, code(text)));
    const rest = `These are the first ${CODES_SHOWN}, used or not. The CSV has them all.`;
    setChildren(
      codes.root,
      codes.heading,
      el("ul", { class: "code-list padded" }, ...lines),
      all.length > CODES_SHOWN && el("p", { class: "aside padded" }, rest),
    );
    codes.root.hidden = false;
  }

  async function download() {
    try {
      const href = URL.createObjectURL(await api.getFile(path`/codes/${id}/csv`));
      el("a", { href, download: `codes-${id}.csv` }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
    } catch (error) {
      toast([asApiError(error).message], "trouble");
    }
  }

  async function askToWithdraw() {
    if (!batch) return;
    const write = api.writer();
    await ask({
      title: ["Withdraw ", batchTitle(batch), "?"],
      effect: "This cannot be undone. Players who have redeemed a code keep its reward.",
      verb: "Withdraw",
      harmful: true,
      act: () => write("DELETE", path`/codes/${id}`),
      done: ["Withdrew ", batchTitle(batch)],
    });
    await refresh();
  }

  const back = el("p", {}, el("a", { href: "#codes" }, "All batches"));
  const root = el("div", { class: "stack detail" }, back, main, codes.root, claims.root);
  return { root, heading, refresh };
}
