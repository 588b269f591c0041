/** @import { Client, QueueInfo } from "../lobbyd.js" */
import { ignoreRefusal } from "./refusals.js";
import { Stored } from "./stored.js";

/** The roles that the player will play, first choice first. Their party is told, for its leader's searches. */
export class OwnRoles {
  #client;
  /** @type {Stored<{ roles: string[] }>} By user. */
  #stored = new Stored("roles");

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    let partyId = client.myParty?.id;
    client.on("party", (party) => {
      const isNew = party && party.id !== partyId;
      partyId = party?.id;
      if (isNew && this.chosen.length > 0) this.choose(this.chosen).catch(ignoreRefusal);
    });
  }

  get chosen() {
    return this.#stored.get(this.#client.me?.id ?? "")?.roles ?? [];
  }

  /** @param {QueueInfo} queue */
  chosenFor({ roles }) {
    return this.chosen.filter((role) => Object.hasOwn(roles, role));
  }

  /** @param {string[]} roles None for any role. */
  async choose(roles) {
    this.#stored.set(this.#client.me?.id ?? "", { roles });
    if (this.#client.myParty) await this.#client.party.setMember({ roles });
  }
}
