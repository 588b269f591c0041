/** @import { User } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { ask, KEEP_ASKING, labelled } from "./ask.js";
import { words } from "./dom.js";
import { BOT_ENDING, drawAvatar, drawName, isBot, playerChosen } from "./player.js";

/**
 * Asks for a name or an id, and opens that player's card.
 *
 * @param {Pick<Lobby, "client" | "moderation">} lobby
 */
export function askToFindPlayer({ client, moderation }) {
  const box = el("input", {
    required: true,
    pattern: ".*\\S.*",
    maxlength: 255,
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
  });
  const outcome = el("p", { class: "note", "aria-live": "polite" }, "Type the whole name.");
  const namesakes = el("ul", { class: "rows", "aria-label": "Players found" });

  let nobody = "";

  /** @param {string} name */
  async function search(name) {
    const { users, online_only } = await client.user.find({ name });
    nobody = online_only ? "Nobody online" : "Nobody";
    if (users.length > 0) return users;
    const bots = await searchBots(name);
    if (bots.length > 0 || !moderation.allowed) return bots;
    // Blocking a moderator does not hide an id from them.
    const { user, known } = await moderation.sanctionsOf(name);
    return known ? [user] : [];
  }

  /** @param {string} shown The page shows a bot's name without its ending. */
  async function searchBots(shown) {
    const name = shown + BOT_ENDING;
    if (name.length > box.maxLength) return [];
    const { users } = await client.user.find({ name });
    return users.filter(({ id }) => isBot(id));
  }

  ask({
    title: ["Find a player"],
    fields: [labelled("Name or id", box), outcome, namesakes],
    verb: "Find",
    async act() {
      const name = box.value.trim();
      const users = await search(name);
      const [first] = users;
      if (!box.checkVisibility()) return;
      if (first && users.length === 1) return playerChosen.emit({ user: first });
      outcome.replaceChildren(
        first ? `${users.length} players are called ` : `${nobody} is called `,
        words("name", first?.name ?? name),
        first ? ". Pick one." : ", and nobody has that id.",
      );
      namesakes.replaceChildren(...users.map(drawNamesake));
      return KEEP_ASKING;
    },
  });
}

/** @param {User} user */
function drawNamesake(user) {
  const name = drawName(user);
  // The card's actions may need this dialog for a question of their own.
  name.addEventListener("click", () => name.closest("dialog")?.close());
  const id = el("code", { class: "note" }, user.id);
  return el("li", {}, drawAvatar(user), el("div", { class: "grow lines" }, name, id));
}
