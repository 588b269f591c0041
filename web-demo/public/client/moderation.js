/** @import { Fields, Op, Sanction } from "../../protocol.js" */
/** @import { Connection } from "./connection.js" */
import { ignoreRefusal } from "./link.js";
import { PagedList } from "./paged-list.js";
import { poll } from "./poll.js";

const READ_EVERY_MS = 3000;

/** Reporting, which is for any player, and a moderator's lists and powers. */
export class Moderation {
  reports = new PagedList(async (cursor) => {
    const { reports, next } = await this.#connection.request("mod.reports", { cursor });
    return { items: reports, next };
  });
  mutes = this.#sanctions("mod.mutes");
  bans = this.#sanctions("mod.bans");
  log = new PagedList(async (cursor) => {
    const { entries, next } = await this.#connection.request("mod.log", { cursor });
    return { items: entries, next };
  });

  #connection;
  #lists = [this.reports, this.mutes, this.bans, this.log];

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    connection.userReplaced.listen(() => this.#lists.forEach((list) => list.clear()));
    poll(connection, READ_EVERY_MS, () => this.refresh());
  }

  get allowed() {
    return this.#connection.moderator;
  }

  async refresh() {
    if (!this.allowed) return;
    await Promise.all(this.#lists.map((list) => list.refresh())).catch(ignoreRefusal);
  }

  /** @param {Fields<"user.report">} report */
  report(report) {
    return this.#act("user.report", report);
  }

  /** @param {Fields<"mod.delete">} message */
  delete(message) {
    return this.#act("mod.delete", message);
  }

  /** @param {Fields<"mod.mute">} mute */
  mute(mute) {
    return this.#act("mod.mute", mute);
  }

  /** @param {Sanction} mute */
  unmute({ user, channel }) {
    return this.#act("mod.unmute", { user: user.id, channel: channel ?? undefined });
  }

  /** @param {Fields<"mod.ban">} ban */
  ban(ban) {
    return this.#act("mod.ban", ban);
  }

  /** @param {Sanction} ban */
  unban({ user }) {
    return this.#act("mod.unban", { user: user.id });
  }

  /** @param {Fields<"mod.slow">} slowMode */
  slow(slowMode) {
    return this.#act("mod.slow", slowMode);
  }

  /** @param {string} report */
  resolve(report) {
    return this.#act("mod.resolve", { report });
  }

  /**
   * @template {Op} O
   * @param {O} op
   * @param {Fields<O>} fields
   */
  async #act(op, fields) {
    await this.#connection.perform(op, fields);
    await this.refresh();
  }

  /** @param {"mod.mutes" | "mod.bans"} op */
  #sanctions(op) {
    return new PagedList(async (cursor) => {
      const { sanctions, next } = await this.#connection.request(op, { cursor });
      return { items: sanctions, next };
    });
  }
}
