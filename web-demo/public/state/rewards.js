/** @import { CatalogItem, CheckinCalendar, Client, DrawOdds, LiveInventory } from "../lobbyd.js" */
import { PagedList } from "./paged-list.js";
import { readWhenOnline } from "./poll.js";
import { Signal } from "./signal.js";

/** The odds of each take a request. */
const MOST_DRAWS = 5;
/** The server's largest page. */
const PAGE = 200;

/** The player's items, and all that gives or takes some. Nothing is read if the game has no items. */
export class Rewards {
  /** @type {CatalogItem[]} */
  catalog = [];
  /** @type {CheckinCalendar[]} */
  checkins = [];
  /** @type {DrawOdds[]} */
  draws = [];
  changed = new Signal();

  #client;
  /** @type {LiveInventory | undefined} */
  #inventory;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.quests = new PagedList(async (cursor) => {
      const { quests, next } = await client.quest.list({ cursor });
      return { items: quests, next };
    });
    this.shop = new PagedList(async (cursor) => {
      const { offers, next } = await client.shop.list({ cursor });
      return { items: offers, next };
    });
    this.mail = new PagedList(async (cursor) => {
      const { mail, next } = await client.mail.list({ cursor });
      return { items: mail, next };
    });
    this.trades = new PagedList(async (cursor) => {
      const { trades, next } = await client.trade.list({ cursor, closed: true });
      return { items: trades, next };
    });
    for (const list of [this.quests, this.shop, this.mail, this.trades]) {
      list.changed.listen(() => this.changed.emit());
    }

    this.read = {
      checkins: this.#reader(() => this.#readCheckins()),
      draws: this.#reader(() => this.#readDraws()),
      quests: this.#reader(() => this.quests.showAll()),
      shop: this.#reader(() => this.shop.showAll()),
      mail: this.#reader(() => this.mail.refresh()),
      trades: this.#reader(() => this.trades.refresh()),
    };
    client.on("quest.update", this.read.quests);
    client.on("mail.update", this.read.mail);
    client.on("trade.update", this.read.trades);
    readWhenOnline(client, () => this.#start());
  }

  get isOn() {
    return this.#inventory !== undefined;
  }

  /** How many things of each kind wait for the player to claim or answer them. */
  get waiting() {
    const me = this.#client.me?.id;
    const [quests, mail, trades] = [this.quests.items, this.mail.items, this.trades.items];
    return {
      checkins: this.checkins.filter(({ claimed }) => !claimed).length,
      quests: quests?.filter((one) => !one.claimed && one.progress === one.count).length ?? 0,
      mail: mail?.filter(({ claimed }) => !claimed).length ?? 0,
      trades: trades?.filter(({ state, to }) => state === "open" && to.id === me).length ?? 0,
    };
  }

  /** @param {string} item */
  count(item) {
    return this.#inventory?.count(item) ?? 0;
  }

  /** @param {Record<string, number>} cost */
  canPay(cost) {
    return Object.entries(cost).every(([item, amount]) => this.count(item) >= amount);
  }

  /** A new day, and a fall in the shop's stock, come with no event. */
  refresh() {
    for (const read of Object.values(this.read)) read();
  }

  /** @param {() => Promise<unknown>} read */
  #reader(read) {
    return readWhenOnline(this.#client, async () => this.isOn && read());
  }

  async #start() {
    this.catalog = (await this.#client.item.catalog({ limit: PAGE })).items;
    if (!this.#inventory) {
      this.#inventory = await this.#client.inventory();
      this.#inventory.on("change", () => this.changed.emit());
      this.refresh();
    }
    this.changed.emit();
  }

  async #readCheckins() {
    const { checkins } = await this.#client.checkin.list();
    this.checkins = await Promise.all(
      checkins.map(({ checkin }) => this.#client.checkin.calendar({ checkin })),
    );
    this.changed.emit();
  }

  async #readDraws() {
    const { draws } = await this.#client.draw.list({ limit: MOST_DRAWS });
    this.draws = await Promise.all(
      draws.map(({ draw }) => this.#client.draw.odds({ draw, limit: PAGE })),
    );
    this.changed.emit();
  }
}
