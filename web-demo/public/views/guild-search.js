/** @import { Guild } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawAction, drawActions, mountShowMore } from "./controls.js";
import { find, words } from "./dom.js";
import { askToCreateGuild } from "./guild-forms.js";
import { drawEmblem } from "./guild.js";
import { redrawOn } from "./redraw.js";

/** The server limits how often a player may search. */
const TYPING_PAUSE_MS = 250;
const READ_EVERY_MS = 5000;

/**
 * The guilds that a player who has none can join.
 *
 * @param {Lobby} lobby
 */
export function mountGuildSearch({ client, guilds }) {
  const box = find("guild-search", HTMLInputElement);
  const rows = new Rows(find("guilds", HTMLElement), drawRow);
  /** @type {number | undefined} */
  let timer;

  /** @param {Guild} guild */
  function toRow(guild) {
    const request = guilds.requests.items?.find((one) => one.guild === guild.id)?.kind;
    return { key: guild.id, guild, request };
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow({ guild, request }) {
    const { id, name, members, max_members } = guild;
    const rule = request === "invitation" ? "open" : guild.join;
    const join = () => guilds.refreshAfter(client.guild.join({ guild: id }));
    const withdraw = () => guilds.refreshAfter(client.guild.withdraw({ guild: id }));
    const applied = request === "application";
    const state = applied ? "applied" : request ? "invited" : rule === "invite" && "by invitation";
    const facts = [`${members}/${max_members}`, state].filter(Boolean).join(" · ");
    return el(
      "li",
      {},
      drawEmblem(guild),
      el("div", { class: "grow lines" }, words("name", name), el("span", { class: "note" }, facts)),
      drawActions(
        applied && drawAction("Withdraw", withdraw, { "aria-label": `Withdraw from ${name}` }),
        !applied &&
          rule === "apply" &&
          drawAction("Apply", join, { "aria-label": `Apply to ${name}` }),
        rule === "open" && drawAction("Join", join, { "aria-label": `Join ${name}` }),
      ),
    );
  }

  box.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      guilds.query = box.value.trim();
      guilds.read.found();
    }, TYPING_PAUSE_MS);
  };
  setInterval(() => !document.hidden && box.checkVisibility() && guilds.refresh(), READ_EVERY_MS);
  find("create-guild", HTMLElement).onclick = () => askToCreateGuild(client);
  mountShowMore("more-guilds", guilds.found);
  redrawOn([guilds.changed], () =>
    rows.show(guilds.own ? [] : (guilds.found.items ?? []).map(toRow)),
  );
}
