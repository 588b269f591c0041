// Finding or founding a guild, and its roster, chat and ranking.

import { $, element } from "./dom.js";
import { complain } from "./news.js";

/** @param {import("lobbyd").Client} client */
export async function showGuild(client) {
  const roster = await client.guildRoster();
  /** @type {import("lobbyd").Channel | undefined} */
  let chat;

  async function search() {
    const { guilds } = await client.guild.search({
      name: $("guild-name").value || undefined,
      limit: 5,
    });
    const rows = guilds.map(({ id, name, members, max_members }) => {
      const join = element("button", `Join ${name} (${members}/${max_members})`);
      join.onclick = () => client.guild.join({ guild: id }).catch(complain);
      return element("p", join);
    });
    $("guilds").replaceChildren(...(rows.length > 0 ? rows : ["There is no such guild yet."]));
  }

  async function drawRanking() {
    const { entries } = await client.board.guilds({ board: "catches", limit: 5 });
    $("ranking").replaceChildren(
      ...entries.map(({ name, score }) => element("li", `${name}: ${score}`)),
    );
  }

  function drawChat() {
    // A deleted message has no text.
    const rows = chat?.messages.map(({ from, text }) =>
      element("li", `${from?.name}: ${text ?? "(removed)"}`),
    );
    $("messages").replaceChildren(...(rows ?? []));
  }

  function draw() {
    const { guild, members } = roster;
    $("no-guild").hidden = guild !== null;
    $("guild").hidden = guild === null;
    $("guild-title").textContent = guild?.name ?? "";
    $("members").textContent = members
      .map(({ name, online }) => (online ? name : `${name} (away)`))
      .join(", ");

    // A channel ends when the player leaves its guild. Joining one that is joined gives the same object.
    const channel = guild ? client.join(`guild:${guild.id}`, { recent: 8, keep: 8 }) : undefined;
    if (channel === chat) return;
    chat = channel;
    chat?.on("change", drawChat);
    drawChat();
    (guild ? drawRanking() : search()).catch(complain);
  }
  roster.on("change", draw);
  draw();

  // Only the ranking of players can be watched, so read that of guilds now and then.
  const ranking = setInterval(() => {
    if (client.state === "closed") clearInterval(ranking);
    else if (client.state === "online" && roster.guild) drawRanking().catch(complain);
  }, 5000);

  $("search").onsubmit = (event) => {
    event.preventDefault();
    search().catch(complain);
  };
  $("found").onclick = () => client.guild.create({ name: $("guild-name").value }).catch(complain);
  $("leave").onclick = () => client.guild.leave().catch(complain);
  $("say").onsubmit = (event) => {
    event.preventDefault();
    chat?.send($("text").value).catch(complain);
    $("text").value = "";
  };

  if (!roster.guild) await search();
}
