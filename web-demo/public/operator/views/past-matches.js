// Matches that have ended with a result.
/** @import { Api, Cursor } from "../api.js" */
/** @import { PastMatch, PastPlayer } from "../types.js" */
import { button, el } from "../../shared/dom.js";
import { nullIf } from "../api.js";
import { tell } from "../parts/ask.js";
import { actions } from "../parts/form.js";
import { formatSpan, plural, spellOutControls } from "../parts/format.js";
import { aside, code, relativeTime, tag, userLink } from "../parts/labels.js";
import { pagedPanel } from "../parts/panel.js";
import { table } from "../parts/rows.js";

const PLAYERS_UNFOLDED = 6;

/**
 * Hidden on a server that has no database.
 *
 * @param {Api} api
 * @param {string | null} user Only this player's.
 */
export function pastMatchesPanel(api, user) {
  const matches = pagedPanel({
    title: "Past matches",
    rows: table((/** @type {PastMatch} */ { match }) => match, {
      Match: ({ queue, bucket, region, match }) => [
        el("b", {}, queue ?? bucket),
        region && ` in ${region}`,
        aside(code(match)),
      ],
      Members: ({ players }) => drawPlayers(players, user),
      Ended: ({ started, finished }) => [
        relativeTime(finished),
        started !== null && aside(`after ${formatSpan(finished - started)}`),
      ],
      Actions: (past) => actions(button("Result", () => showResult(past))),
    }),
    empty: el("p", { class: "faint padded" }, "No match has ended with a result yet."),
    async load(cursor) {
      /** @type {{ matches: PastMatch[], next: Cursor } | null} */
      const page = await nullIf(
        "not_found",
        api.get("/matches", { user, cursor, limit: 10 }),
      ).catch((error) => {
        matches.root.hidden = false;
        throw error;
      });
      matches.root.hidden = !page;
      return [page?.matches ?? [], page?.next ?? null];
    },
  });
  matches.root.hidden = true;
  matches.root.classList.add("past-matches");
  return matches;
}

/**
 * @param {PastPlayer[]} players
 * @param {string | null} user The only one to show at first.
 */
function drawPlayers(players, user) {
  const all = el("div", {}, ...players.map(drawPlayer));
  if (user === null && players.length <= PLAYERS_UNFOLDED) return all;
  const own = players.find(({ id }) => id === user);
  const summary = el("summary", {}, plural(players.length, "player"));
  return [own && drawPlayer(own), el("details", {}, summary, all)];
}

/** @param {PastPlayer} player */
function drawPlayer({ id, name, team, role, place, rating, left, deserted, substitute }) {
  const facts = [team, role, rating && `${rating.before} → ${rating.after}`].filter(Boolean);
  return el(
    "div",
    { class: "tags" },
    place !== null && tag(`Place ${place}`, place === 1 ? "good" : ""),
    userLink({ id, name }),
    facts.length > 0 && el("small", { class: "faint" }, facts.join(" · ")),
    deserted ? tag("Deserted", "bad") : left && tag("Left", "warn"),
    substitute && tag("Substitute", "accent"),
  );
}

/** @param {PastMatch} past */
function showResult({ match, result, host_result }) {
  const isClaim = result === null && host_result !== null;
  const json = spellOutControls(JSON.stringify(isClaim ? host_result : result, null, 2));
  const source = isClaim ? "As its host claims. Nobody has checked it." : "From your backend.";
  tell({
    title: ["The result of ", code(match)],
    body: [el("p", { class: "faint" }, source), el("pre", { class: "json" }, json)],
  });
}
