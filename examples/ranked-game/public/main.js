// The lobby: the queue, the result and the ladder.

import { Client, LobbydError } from "lobbyd";
import { $, element } from "./dom.js";
import { playMatch } from "./match.js";

const LOBBYD = "ws://127.0.0.1:8080/ws";

const name = new URLSearchParams(location.search).get("name") ?? "Ana";
const client = new Client(LOBBYD, {
  guest: name,
  session: sessionStorage.getItem(name) ?? undefined,
});
const { seat } = client;

/** @param {unknown} error */
function complain(error) {
  if (!(error instanceof LobbydError)) throw error;
  const seconds = Math.ceil((error.retry_after_ms ?? 0) / 1000);
  $("problem").textContent =
    error.reason === "penalized" ? `You left a match. Try again in ${seconds} s.` : error.message;
}

async function showRating() {
  const { id } = await client.ready();
  const { ratings } = await client.rating.get({ rating: "tug", users: [id] });
  $("me").textContent = `${name}, rated ${ratings[id]?.rating}`;
}

function draw() {
  const { room } = seat;
  // The room stays after its match, and joining the queue leaves it.
  const isMatched = Boolean(room?.match);
  $("find").hidden = client.state !== "online" || isMatched || client.entry !== null;
  $("cancel").hidden = client.entry === null;
  $("match").hidden = !isMatched;
  $("pull").textContent = `Pull for ${seat.me?.team}!`;
  if (room?.state === "starting") $("clock").textContent = "Waiting for a game server…";
  for (const team of ["red", "blue"]) {
    const members = room?.members.filter((member) => member.team === team) ?? [];
    $(team).textContent = members.map((member) => member.name).join(" and ");
  }
}

client.on("state", (state) => {
  if (state === "online" && client.session) sessionStorage.setItem(name, client.session);
  draw();
});
client.on("entry", draw);
client.on("queueLeft", draw);
seat.on("change", draw);
seat.on("ticket", ({ match }) => playMatch(client, match).catch(complain));

client.on("match.result", ({ result, reason, ratings }) => {
  const change = ratings?.[client.me?.id ?? ""];
  const winner = /** @type {{ winner: string | null } | null} */ (result)?.winner;
  const outcome = winner ? `Team ${winner} won.` : "It was a draw.";
  $("result").textContent =
    reason === "finished" && change
      ? `${outcome} Your rating went from ${change.before} to ${change.after}.`
      : "The match broke off, and does not count.";
  showRating().catch(complain);
});

$("find").onclick = () => {
  $("problem").textContent = $("result").textContent = "";
  client.queue.join({ queue: "pairs" }).catch(complain);
};
$("cancel").onclick = () => client.queue.leave({ queue: "pairs" }).catch(complain);
$("give-up").onclick = () => client.room.leave().catch(complain);

const ladder = client.watchBoard("ladder", { limit: 10 });
ladder.on("change", () => {
  $("ladder").replaceChildren(
    ...ladder.rows.map((row) => element("li", `${row.name}: ${row.score}`)),
  );
});
showRating().catch(complain);
