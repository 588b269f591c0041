/** @import { Client, Guild, GuildLogEntry, GuildStanding } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el, setText } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { mountShowMore } from "./controls.js";
import { find, words } from "./dom.js";
import { asTitle, drawTime, GUILD_ROLES } from "./format.js";
import { askToDisband, askToEditGuild, askToLeaveGuild } from "./guild-forms.js";
import { drawEmblem } from "./guild.js";
import { drawTitle } from "./player.js";
import { redrawOn } from "./redraw.js";
import { mountTabs } from "./tabs.js";
import { explain } from "./toast.js";

/** @type {Record<string, string | undefined>} What follows the name of whoever did it. */
const DEEDS = {
  created: "created the guild",
  renamed: "renamed the guild",
  updated: "changed the guild's settings",
  notice_set: "changed the notice",
  invited: "invited {user}",
  declined: "turned down {user}",
  joined: "let in {user}",
  kicked: "kicked {user}",
  role_set: "made {user} {role}",
  muted: "muted {user}",
  unmuted: "unmuted {user}",
  message_deleted: "deleted a message by {user}",
};

/**
 * The dialog with the guilds' ranking and, for a member, the log and the ways to edit and leave.
 *
 * @param {Lobby} lobby
 */
export function mountGuildDetails({ client, guilds, board }) {
  const dialog = find("guild-dialog", HTMLDialogElement);
  const refusal = find("guild-refusal", HTMLElement);
  const boards = find("guild-board", HTMLSelectElement);
  const logTab = find("guild-log-tab", HTMLElement);
  const ranking = new Rows(find("guild-ranking", HTMLElement), drawStanding);
  const log = new Rows(find("guild-log", HTMLElement), drawEntry);

  async function read() {
    refusal.textContent = "";
    guilds.board = boards.value;
    const list = logTab.ariaSelected === "true" ? guilds.log : guilds.board && guilds.ranking;
    if (list) await list.refresh().catch((error) => (refusal.textContent = explain(error)));
  }

  function open() {
    // A sum of ratings says little, so a board of scores comes first.
    const all = [...board.all].sort(
      (a, b) => Number(Boolean(a.rating)) - Number(Boolean(b.rating)),
    );
    boards.replaceChildren(
      ...all.map(({ board: value }) => el("option", { value }, asTitle(value))),
    );
    boards.hidden = all.length < 2;
    guilds.log.clear();
    find("guild-ranking-tab", HTMLElement).click();
    dialog.showModal();
  }

  /**
   * @param {string} id
   * @param {(client: Client, guild: Guild) => void} askTo
   */
  function offer(id, askTo) {
    find(id, HTMLElement).onclick = () => {
      dialog.close();
      if (guilds.own) askTo(client, guilds.own);
    };
  }

  find("guild-details", HTMLElement).onclick = find("rank-guilds", HTMLElement).onclick = open;
  find("guild-close", HTMLElement).onclick = () => dialog.close();
  client.on("guild", () => dialog.close());
  boards.onchange = read;
  offer("edit-guild", askToEditGuild);
  offer("leave-guild", askToLeaveGuild);
  offer("disband-guild", askToDisband);
  mountTabs("guild-tabs", read);
  mountShowMore("more-guild-ranking", guilds.ranking);
  mountShowMore("more-guild-log", guilds.log);

  redrawOn([guilds.changed], () => {
    setText(find("guild-title", HTMLElement), guilds.own?.name ?? "Guilds");
    logTab.hidden = find("guild-tools", HTMLElement).hidden = !guilds.own;
    find("edit-guild", HTMLElement).hidden = !guilds.isOfficer;
    find("disband-guild", HTMLElement).hidden = guilds.role !== "leader";
  });
  guilds.ranking.changed.listen(() => {
    const standings = guilds.ranking.items ?? [];
    ranking.show(
      standings.map((one) => ({ key: one.guild, ...one, mine: one.guild === client.myGuild })),
    );
  });
  guilds.log.changed.listen(() =>
    log.show((guilds.log.items ?? []).map((entry) => ({ key: entry.number, ...entry }))),
  );
}

/** @param {GuildStanding & { key: string, mine: boolean }} standing */
function drawStanding({ guild, name, tag, rank, score, members, mine }) {
  return el(
    "li",
    { class: mine ? "mine" : "" },
    el("span", { class: `rank rank-${rank}` }, `${rank}`),
    drawEmblem({ id: guild, tag: tag ?? "" }),
    el(
      "div",
      { class: "grow lines" },
      words("name", name ?? "A disbanded guild"),
      el("span", { class: "note" }, `${members} with a score${mine ? " · your guild" : ""}`),
    ),
    el("strong", { class: "score" }, score.toLocaleString()),
  );
}

/** @param {GuildLogEntry & { key: number }} entry */
function drawEntry(entry) {
  const { reason, ts } = entry;
  const deed = el("p", {}, ...describe(entry));
  return el(
    "li",
    {},
    el("div", { class: "grow lines" }, deed, reason && words("note", reason)),
    drawTime(ts),
  );
}

/** @param {GuildLogEntry} entry */
function describe({ action, by, user, role }) {
  const subject = user ? drawTitle(user) : "somebody";
  if (action === "left" || (action === "joined" && by?.id === user?.id)) {
    return [user ? subject : "Somebody", ` ${action}`];
  }
  const deed = (DEEDS[action] ?? action).replace("{role}", GUILD_ROLES[role ?? "member"]);
  const [before, after] = deed.split("{user}");
  return [by ? drawTitle(by) : "The game", ` ${before}`, after !== undefined && subject, after];
}
