/** @import { PastMatch, PastPlayer } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { MODES } from "../state/game.js";
import { PagedList } from "../state/paged-list.js";
import { action, mountShowMore } from "./controls.js";
import { find } from "./dom.js";
import { asTitle, drawTime } from "./format.js";
import { drawChange } from "./rating-change.js";

const PAGE = 10;

/**
 * The dialog with the player's own matches, newest first.
 *
 * @param {Lobby} lobby
 */
export function mountPastMatches({ client }) {
  const dialog = find("matches-dialog", HTMLDialogElement);
  const rows = new Rows(find("matches", HTMLElement), drawRow, ({ match }) => match);
  const list = new PagedList(async (cursor) => {
    const { matches, next } = await client.match.history({ cursor, limit: PAGE });
    return { items: matches, next };
  });

  /** @param {PastMatch} past */
  function drawRow({ queue, bucket, region, finished, players, ranks }) {
    const own = players.find(({ id }) => id === client.me?.id);
    const facts = [
      queue ? asTitle(queue) : (MODES.get(bucket) ?? bucket),
      own?.role && asTitle(own.role),
      region?.toUpperCase(),
      own?.substitute && "substitute",
    ];
    return el(
      "li",
      {},
      el(
        "div",
        { class: "grow lines" },
        el("strong", {}, verdictOf(own, players, ranks)),
        el("p", { class: "note" }, `${facts.filter(Boolean).join(" · ")} · `, drawTime(finished)),
      ),
      own?.rating && drawChange(own.rating),
    );
  }

  async function open() {
    list.clear();
    await list.refresh();
    if (!dialog.open) dialog.showModal();
  }

  for (const id of ["past-matches", "result-matches"]) find(id, HTMLElement).onclick = action(open);
  find("matches-close", HTMLElement).onclick = () => dialog.close();
  mountShowMore("more-matches", list);
  list.changed.listen(() => rows.show(list.items ?? []));
}

/**
 * @param {PastPlayer | undefined} own
 * @param {PastPlayer[]} players
 * @param {PastMatch["ranks"]} ranks
 */
function verdictOf(own, players, ranks) {
  if (own?.deserted) return "Left early";
  if (!own?.place) return "Played";
  // An erased player is missing from `players`, but their team stays in `ranks`.
  const places = ranks ? Object.values(ranks) : players.flatMap(({ place }) => place ?? []);
  // A free-for-all has no `ranks`, so a gap at the top or a lone player leaves only the place.
  if (places.length < 2 || (!ranks && !places.includes(1))) return `Place ${own.place}`;
  if (places.some((place) => place < (own.place ?? 0))) return "Defeat";
  return places.every((place) => place === own.place) ? "Draw" : "Victory";
}
