/** @import { Client } from "../lobbyd.js" */
import { readWhenOnline } from "./poll.js";
import { isRefusal } from "./refusals.js";
import { Signal } from "./signal.js";

/**
 * What to add to a request for a seat. The leader takes the party along, and any other member goes alone.
 *
 * @param {Client} client
 */
export function company({ myParty, me }) {
  return myParty && myParty.leader !== me?.id ? { solo: true } : {};
}

/** The player's party, which the library keeps, and whether the game has parties at all. */
export class OwnParty {
  enabled = false;
  changed = new Signal();

  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    client.on("party", () => this.changed.emit());
    readWhenOnline(client, async () => {
      this.enabled = await client.party.get().then(
        () => true,
        (error) => (isRefusal(error, "not_found") ? false : Promise.reject(error)),
      );
      this.changed.emit();
    });
  }

  get members() {
    return this.#client.myParty?.members ?? [];
  }

  /** Whether somebody else decides where the player goes. */
  get follows() {
    return company(this.#client).solo === true;
  }

  /** @param {string} user */
  canInvite(user) {
    const hasPlace = this.members.length < (this.#client.myParty?.capacity ?? Infinity);
    return this.enabled && hasPlace && !this.members.some(({ id }) => id === user);
  }

  /**
   * Makes a party first, if there is none.
   *
   * @param {string} user
   */
  async invite(user) {
    if (!this.#client.myParty) await this.#client.party.create();
    await this.#client.party.invite({ user });
  }

  /** Whether a join would end a party that others may be about to come into. */
  get isWaitingForOthers() {
    const { myParty } = this.#client;
    return this.members.length === 1 && Boolean(myParty?.code || myParty?.open);
  }

  /**
   * A party of one is given up for it, even if the join is then refused. Leaving others behind is
   * the player's own decision.
   *
   * @param {{ party: string } | { code: string }} target
   */
  async join(target) {
    const { myParty } = this.#client;
    const isOwn =
      "party" in target
        ? target.party === myParty?.id
        : target.code.replace(/[\s-]/g, "").toUpperCase() === myParty?.code;
    if (this.members.length === 1 && !isOwn) await this.#client.party.leave();
    await this.#client.party.join(target);
  }
}
