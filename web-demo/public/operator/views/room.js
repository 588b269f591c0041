// One room's page.
/** @import { Api } from "../api.js" */
/** @import { Room } from "../types.js" */
import { patchChildren } from "../../shared/patch.js";
import { asApiError, path } from "../api.js";
import { ask } from "../parts/ask.js";
import { button, el, setText } from "../../shared/dom.js";
import { plural } from "../parts/format.js";
import { aside, code, hashOf, relativeTime, tag, userLink, written } from "../parts/labels.js";
import { blank, panel } from "../parts/panel.js";
import { table } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { sharedStatePanel } from "./shared-state.js";

const STATES = /** @type {const} */ ({
  waiting: ["Waiting", "good"],
  starting: ["Starting", "warn"],
  playing: ["Playing", "accent"],
});

/**
 * @param {Api} api
 * @param {string} id
 */
export function roomPage(api, id) {
  /** @type {Room | null} */
  let room = null;
  let ended = false;
  const name = written("Room");
  const facts = el("div");
  const bucket = el("a");
  const warning = el("p", { class: "banner" });
  const members = table(
    (/** @type {Room["members"][0] & { host?: boolean, watching?: boolean }} */ member) =>
      member.id,
    {
      Member: (member) => [el("b", {}, userLink(member)), aside(code(member.id))],
      State: ({ host, watching, connected }) =>
        el(
          "div",
          { class: "tags" },
          connected ? tag("Connected", "good") : tag("Away", "warn"),
          host && tag("Host", "accent"),
          watching && tag("Spectator"),
        ),
    },
  );
  const close = button("Close room", () => room && askToClose(api, room).then(refresh), {
    class: "harmful",
    ...needs("moderate"),
  });
  const about = el("div", {}, facts, aside(code(id), " in ", bucket));
  const summary = el("div", { class: "toolbar padded", hidden: true }, about, close);
  const gone = blank("rooms", "This room has ended", "Or there never was one with this id.");
  members.root.hidden = gone.hidden = true;
  const { root, heading } = panel("", summary, warning, members.root, gone);
  root.classList.add("detail");
  heading.append(name);
  const shared = sharedStatePanel(api, id);

  async function refresh() {
    try {
      /** @type {{ room: Room }} */
      const answer = await api.get(path`/rooms/${id}`);
      if (!ended) show(answer.room);
      await shared.refresh();
    } catch (error) {
      const failure = asApiError(error);
      if (failure.code !== "not_found") return setText(warning, failure.message);
      if (root.contains(document.activeElement)) heading.focus();
      summary.hidden = members.root.hidden = shared.root.hidden = ended = true;
      gone.hidden = false;
    }
    setText(warning, "");
  }

  /** @param {Room} latest */
  function show(latest) {
    room = latest;
    setText(name, room.name);
    setText(bucket, room.bucket);
    bucket.href = hashOf("rooms", room.bucket);
    const tags = stateTags(room);
    tags.append(` ${room.players} of ${plural(room.capacity, "seat")} taken, `);
    if (room.spectator_seats) {
      tags.append(`${room.spectators.length} of ${plural(room.spectator_seats, "spectator")}, `);
    }
    tags.append("created ");
    tags.append(relativeTime(room.created));
    patchChildren(facts, [tags]);
    members.show([
      ...room.members.map((each) => ({ ...each, host: each.id === latest.host })),
      ...room.spectators.map((each) => ({ ...each, watching: true })),
    ]);
    members.root.hidden = !room.members.length && !room.spectators.length;
    summary.hidden = false;
  }

  return { root: el("div", { class: "stack" }, root, shared.root), heading, refresh };
}

/**
 * @param {Api} api
 * @param {Room} room
 */
function askToClose(api, { id, name, state, relay, players }) {
  const write = api.writer();
  const effects = [
    players ? `It ends for its ${plural(players, "player")}, who stay online.` : "Nobody is in it.",
    state === "playing" &&
      (relay
        ? "Its match ends with it."
        : "A match is under way, and closing the room does not stop its server."),
    "It cannot be opened again.",
  ];
  return ask({
    title: ["Close ", written(name), "?"],
    effect: effects.filter(Boolean).join(" "),
    body: [el("p", { class: "quote" }, code(id))],
    verb: "Close room",
    harmful: true,
    act: () => write("DELETE", path`/rooms/${id}`),
    done: ["Closed ", written(name)],
  });
}

/** @param {Room} room */
export function stateTags({ state, relay, late_join, visibility, locked, has_password }) {
  const [label, tone] = STATES[state];
  return el(
    "div",
    { class: "tags" },
    tag(label, tone),
    relay && tag("Relayed"),
    late_join && tag("Late join"),
    visibility === "private" && tag("Private"),
    locked && tag("Locked"),
    has_password && tag("Password"),
  );
}
