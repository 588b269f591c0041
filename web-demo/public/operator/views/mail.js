// Mail with a reward, to one player or to everybody.
/** @import { Api, Cursor } from "../api.js" */
/** @import { Mail, ItemsView } from "../types.js" */
import { button, el, setText } from "../../shared/dom.js";
import { onSubmit } from "../../shared/presses.js";
import { path } from "../api.js";
import { amountsField, drawAmounts } from "../parts/amounts.js";
import { ask } from "../parts/ask.js";
import { actions, expiryField, field, messageBox, segments } from "../parts/form.js";
import { aside, relativeTime, tag, written } from "../parts/labels.js";
import { blank, pagedPanel, panel } from "../parts/panel.js";
import { list } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { findPlayer, identity } from "./moderate.js";

/** @typedef {Mail & { toAll: boolean }} ListedMail */

const TO_ONE = "It waits in their mailbox. You can withdraw it until they claim it.";
const TO_ALL = "Every player can claim it, and so can every new one until";

/**
 * @param {Api} api
 * @param {string[]} items
 * @returns {ItemsView}
 */
export function mailView(api, items) {
  const write = api.writer();
  const user = el("input", { required: true, autocapitalize: "off", spellcheck: "false" });
  const userField = field("User id", user);
  const text = messageBox("Write the text of the mail.");
  const [reward, expiry] = [amountsField("Reward", items, { optional: true }), expiryField()];
  /** Whose mailbox is on show. Empty for the mail to everybody. */
  let owner = "";

  const sent = pagedPanel({
    title: "Mail to everybody",
    rows: list("notices", ({ id }) => id, drawMail),
    empty: blank("mail", "No mail here", "Mail leaves this list when it expires."),
    load: (cursor) => readMail(api, owner, cursor),
  });

  function showMailbox() {
    const wanted = user.disabled ? "" : user.value.trim();
    if (wanted === owner) return;
    owner = wanted;
    setText(sent.heading, owner ? "This player’s mailbox" : "Mail to everybody");
    sent.reset();
    sent.refresh();
  }
  user.addEventListener("change", showMailbox);

  const audience = segments(
    "Send to",
    [
      ["One player", "user"],
      ["Everybody", "everyone"],
    ],
    (choice) => {
      user.disabled = userField.hidden = choice === "everyone";
      showMailbox();
    },
  );

  const form = el(
    "form",
    { class: "form padded" },
    audience.root,
    userField,
    field("Text", text),
    reward.root,
    expiry.root,
    actions(el("button", { class: "primary" }, "Send mail")),
  );
  onSubmit(form, async () => {
    const id = user.value.trim();
    const player = user.disabled ? undefined : await findPlayer(api, { id, name: id });
    if (player === null) return;
    const mail = { text: text.value, reward: reward.read(), expires: expiry.read() };
    const addressee = () => (player ? written(player.user.name) : "everybody");
    const isSent = await ask({
      title: ["Send this to ", addressee(), "?"],
      effect: player ? TO_ONE : `${TO_ALL} ${mail.expires ? "it expires" : "you withdraw it"}.`,
      body: [player && identity(player.user), quote(mail)],
      verb: player ? "Send" : "Send to everybody",
      act: () =>
        write("POST", "/mail", { ...mail, ...(player ? { user: id } : { everyone: true }) }),
      done: ["Mail sent to ", addressee()],
    });
    if (!isSent) return;
    text.value = "";
    for (const part of [reward, expiry, sent]) part.reset();
    sent.refresh();
  });

  /** @param {ListedMail} mail */
  function drawMail(mail) {
    const { ts, expires, claimed, toAll } = mail;
    const ending = expires === null ? [] : [", expires ", relativeTime(expires)];
    const summary = el(
      "div",
      { class: "letter" },
      ...drawContent(mail),
      aside(toAll ? "Sent to everybody " : "Sent ", relativeTime(ts), ...(claimed ? [] : ending)),
    );
    const withdraw = button("Withdraw", () => askToWithdraw(mail), {
      class: "harmful",
      ...needs("grant"),
    });
    return [el("div", { class: "toolbar" }, summary, claimed ? tag("Claimed", "good") : withdraw)];
  }

  /** @param {ListedMail} mail */
  async function askToWithdraw(mail) {
    const withdraw = api.writer();
    await ask({
      title: [`Withdraw this mail from ${mail.toAll ? "everybody" : "this player"}?`],
      effect: "This cannot be undone. Whoever has claimed it keeps its reward.",
      body: [quote(mail)],
      verb: "Withdraw",
      harmful: true,
      act: () => withdraw("DELETE", path`/mail/${mail.id}`),
      done: ["Mail withdrawn"],
    });
    await sent.refresh();
  }

  const composer = el("div", needs("grant"), panel("Send mail", form).root);
  return {
    root: el("div", { class: "halves" }, composer, sent.root),
    open(id) {
      if (!id) return;
      user.value = id;
      audience.choose("user");
    },
    refresh: sent.refresh,
    showItems: reward.showItems,
  };
}

/**
 * @param {Api} api
 * @param {string} owner
 * @param {Cursor} cursor
 * @returns {Promise<[ListedMail[], next: Cursor]>}
 */
async function readMail(api, owner, cursor) {
  /** @type {(route: string, limit: number) => Promise<{ mail: Mail[], next: Cursor }>} */
  const read = (route, limit) => api.get(route, { cursor, limit });
  const page = await read(owner ? path`/users/${owner}/mail` : "/mail", 10);
  // A mailbox does not say which mail went to everybody, and withdrawing that affects them all.
  const common = owner ? await read("/mail", 200) : page;
  const ids = new Set(common.mail.map(({ id }) => id));
  return [page.mail.map((mail) => ({ ...mail, toAll: ids.has(mail.id) })), page.next];
}

/** @param {Pick<Mail, "text" | "reward">} mail */
const drawContent = ({ text, reward }) => [el("p", {}, written(text)), drawAmounts(reward)];

/** @param {Pick<Mail, "text" | "reward">} mail */
const quote = (mail) => el("div", { class: "quote letter" }, ...drawContent(mail));
