// The database's state, on the overview.
/** @import { Api } from "../api.js" */
/** @import { Database } from "../types.js" */
import { asApiError } from "../api.js";
import { el, setText } from "../../shared/dom.js";
import { formatCount, formatRate, formatSpan, plural } from "../parts/format.js";
import { tag } from "../parts/labels.js";
import { panel } from "../parts/panel.js";
import { table } from "../parts/rows.js";

const ENGINES = { sqlite: "SQLite", postgres: "PostgreSQL" };

/** @param {Api} api */
export function databasePanel(api) {
  const figures = table((/** @type {Database} */ { engine }) => engine, {
    Engine: ({ engine }) => el("b", {}, ENGINES[engine]),
    State: ({ up }) => (up ? tag("Up", "good") : tag("Down", "bad")),
    Backlog: ({ backlog }) => plural(backlog, "change"),
    Lag: ({ lag_ms }) => (lag_ms < 60_000 ? `${formatRate(lag_ms / 1000)} s` : formatSpan(lag_ms)),
    Partitions: drawPartitions,
  });
  const warning = el("p", { class: "banner" });
  const none = el(
    "p",
    { class: "faint padded" },
    "There is none, so friends, bans and scores are only in Redis. Set database.url to add one.",
  );
  const { root } = panel("Database", warning, figures.root, none);
  root.hidden = true;

  async function refresh() {
    try {
      /** @type {{ database: Database | null }} */
      const { database } = await api.get("/database");
      figures.show(database ? [database] : []);
      figures.root.hidden = !database;
      none.hidden = !figures.root.hidden;
      setText(warning, database ? consequences(database) : "");
      root.hidden = false;
    } catch (error) {
      // The page's own banner says that it is not live.
      asApiError(error);
    }
  }

  return { root, refresh };
}

/** @param {Database} database */
function drawPartitions({ partitions, loading, full, copying }) {
  const states = [
    loading > 0 && tag(`${formatCount(loading)} loading`, "warn"),
    full > 0 && tag(`${formatCount(full)} full`, "bad"),
    copying > 0 && tag(`${formatCount(copying)} being copied`, "accent"),
  ];
  return el("div", { class: "names" }, formatCount(partitions), ...states);
}

/** @param {Database} database */
function consequences({ up, loading, full }) {
  const sentences = [
    !up && "The database does not answer. Play goes on and changes wait, but saves are refused.",
    loading > 0 && "Redis has lost data. Requests that need it are refused until it is loaded.",
    full > 0 && "Too many changes wait for the database, so some new ones are refused.",
  ];
  return sentences.filter(Boolean).join(" ");
}
