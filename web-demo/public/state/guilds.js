/** @import { Client, GuildRoster } from "../lobbyd.js" */
import { PagedList } from "./paged-list.js";
import { readWhenOnline } from "./poll.js";
import { Signal } from "./signal.js";

const ROLES = ["member", "officer", "leader"];

/** The player's guild, and those that they could join. Nothing is read if the game has no guilds. */
export class Guilds {
  /** Part of the name to look for. */
  query = "";
  /** The board on which `ranking` compares the guilds. */
  board = "";
  changed = new Signal();

  found = new PagedList(async (cursor) => {
    const { guilds, next } = await this.#client.guild.search({ name: this.query, cursor });
    return { items: guilds, next };
  });
  /** The guild's for an officer, and the player's own while they are in no guild. */
  requests = new PagedList(async (cursor) => {
    const { requests, next } = await this.#client.guild.requests({ cursor });
    return { items: requests, next };
  });
  log = new PagedList(async (cursor) => {
    const { entries, next } = await this.#client.guild.log({ cursor });
    return { items: entries, next };
  });
  ranking = new PagedList(async (cursor) => {
    const { entries, next } = await this.#client.board.guilds({ board: this.board, cursor });
    return { items: entries, next };
  });

  #client;
  /** @type {GuildRoster | undefined} */
  #roster;
  /** The guild and the role for which the lists were read. */
  #membership = "";
  #counts = "";

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    for (const list of [this.found, this.requests]) list.changed.listen(() => this.changed.emit());
    this.read = {
      found: readWhenOnline(client, async () => this.isOn && !this.own && this.found.refresh()),
      requests: readWhenOnline(
        client,
        async () => this.isOn && this.role !== "member" && this.requests.showAll(),
      ),
    };
    readWhenOnline(client, () => this.#start());
  }

  get isOn() {
    return this.#roster !== undefined;
  }

  get own() {
    return this.#roster?.guild ?? null;
  }

  get members() {
    return this.#roster?.members ?? [];
  }

  get role() {
    return this.member(this.#client.me?.id)?.role;
  }

  get isOfficer() {
    return this.role === "officer" || this.role === "leader";
  }

  /** The applications that the player can answer. */
  get applications() {
    const requests = (this.isOfficer && this.requests.items) || [];
    return requests.filter(({ kind }) => kind === "application");
  }

  /** @param {string | undefined} user */
  member(user) {
    return this.members.find(({ id }) => id === user);
  }

  /** @param {string} user */
  outranks(user) {
    const other = this.member(user);
    return other !== undefined && ROLES.indexOf(this.role ?? "") > ROLES.indexOf(other.role);
  }

  /** Other guilds, invitations and declined applications come with no event. */
  refresh() {
    for (const read of Object.values(this.read)) read();
  }

  /** @param {Promise<unknown>} action */
  async refreshAfter(action) {
    try {
      await action;
    } finally {
      this.refresh();
    }
  }

  async #start() {
    if (this.#roster) return;
    this.#roster = await this.#client.guildRoster();
    this.#roster.on("change", () => this.#follow());
    this.#follow();
  }

  #follow() {
    const { own, role } = this;
    const [membership, counts] = [`${own?.id} ${role}`, `${own?.members} ${own?.applications}`];
    if (membership !== this.#membership) this.requests.clear();
    if (membership !== this.#membership || counts !== this.#counts) this.refresh();
    [this.#membership, this.#counts] = [membership, counts];
    this.changed.emit();
  }
}
