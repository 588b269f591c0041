// The pools of game servers.
/** @import { Api, Cursor } from "../api.js" */
/** @import { GameServer, Pool } from "../types.js" */
import { el } from "../../shared/dom.js";
import { formatCount } from "../parts/format.js";
import { aside, code, gauge, relativeTime, roomLink, tag } from "../parts/labels.js";
import { blank, pagedPanel, panel } from "../parts/panel.js";
import { table } from "../parts/rows.js";

/**
 * Hidden if no queue has a pool, unless there is an error to show.
 *
 * @param {Api} api
 */
export function serversPanel(api) {
  const pools = table((/** @type {Pool} */ { pool, region }) => `${pool} ${region}`, {
    Pool: ({ pool }) => el("b", {}, pool),
    Region: ({ region }) => region ?? "Any",
    Free: ({ free }) => (free > 0 ? formatCount(free) : tag("None free", "warn")),
    Busy: ({ free, busy }) => gauge(formatCount(busy), busy / (free + busy || 1)),
  });
  pools.root.classList.add("figures");
  const poolsPanel = panel("Pools", pools.root).root;
  let loaded = false;
  const servers = pagedPanel({
    title: "Game servers",
    rows: table((/** @type {GameServer} */ { id }) => id, {
      Server: ({ id, address }) => [code(id), aside(code(address))],
      Pool: ({ pool, region }) => [pool, region && aside(region)],
      State: ({ state, room }) => [
        state === "free" ? tag("Free", "good") : tag("Busy", "accent"),
        room && aside(roomLink({ id: room, name: "Its room" })),
      ],
      Renewed: ({ renewed }) => relativeTime(renewed),
    }),
    empty: blank("matches", "No game servers", "One joins its pool with PUT /servers/{id}."),
    async load(cursor) {
      /** @type {{ servers: GameServer[], pools: Pool[], next: Cursor }} */
      const page = await api.get("/servers", { cursor, limit: 10 }).catch((error) => {
        if (!loaded) [root.hidden, poolsPanel.hidden] = [false, true];
        throw error;
      });
      loaded = true;
      pools.show(page.pools);
      root.hidden = poolsPanel.hidden = page.pools.length === 0;
      return [page.servers, page.next];
    },
  });
  const root = el("div", { class: "stack", hidden: true }, poolsPanel, servers.root);
  return { root, refresh: servers.refresh };
}
