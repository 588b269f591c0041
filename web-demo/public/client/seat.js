/** @import { JoinTarget, MemberChange, NewRoom, Room } from "../../protocol.js" */
/** @import { RoomChange, ServerEvent, Ticket } from "../../protocol.js" */
/** @import { Connection } from "./connection.js" */
import { RequestError } from "./link.js";
import { Signal } from "./signal.js";

/**
 * The room that the player is in, and what they can do there.
 *
 * Only `hello` and events change `room`: a reply that is repeated for a nonce may be long out of
 * date, and would bring back a room that the player has since left.
 */
export class Seat {
  /** @type {Room | null} */
  room = null;
  changed = new Signal();
  /** @type {Signal<string>} Why the seat ended: `left`, `kicked`, `timeout` or `closed`. */
  lost = new Signal();

  #connection;
  /** @type {Ticket | null} */
  #ticket = null;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    connection.events.listen((event) => this.#receive(event));
    connection.welcomed.listen(({ room, ticket }) => {
      this.#ticket = ticket;
      if (room) this.#show(room);
      else if (this.room) this.#end("timeout");
    });
  }

  get me() {
    return this.room?.members.find(({ id }) => id === this.#connection.user?.id);
  }

  get isHost() {
    return this.room !== null && this.room.host === this.#connection.user?.id;
  }

  /** The way into the match that is being played, if there is one. */
  get ticket() {
    const current = this.room?.state === "playing" && this.room.match === this.#ticket?.match;
    return current ? this.#ticket : null;
  }

  /** @param {NewRoom} room */
  async create(room) {
    await this.#connection.perform("room.create", room);
  }

  /** @param {JoinTarget} target */
  async join(target) {
    await this.#connection.perform("room.join", target);
  }

  /** @param {NewRoom} create The room to make if its bucket has no free seat. */
  async quickJoin(create) {
    await this.#connection.perform("room.quick_join", { bucket: create.bucket, create });
  }

  async leave() {
    await this.#connection.perform("room.leave", this.#here());
  }

  /** @param {RoomChange} change */
  async update(change) {
    await this.#connection.perform("room.update", { ...this.#here(), ...change });
  }

  /** @param {MemberChange} change */
  async setMember(change) {
    await this.#connection.perform("room.set_member", { ...this.#here(), ...change });
  }

  /** @param {string} user */
  async kick(user) {
    await this.#connection.perform("room.kick", { ...this.#here(), user });
  }

  /** @param {string} user */
  async transfer(user) {
    await this.#connection.perform("room.transfer", { ...this.#here(), user });
  }

  /** @param {string} user */
  async invite(user) {
    await this.#connection.perform("room.invite", { ...this.#here(), user });
  }

  /** @param {string} address Where the host runs the game; "" asks the backend for a server. */
  async start(address) {
    await this.#connection.perform("room.start", { ...this.#here(), address });
  }

  async finish() {
    await this.#connection.perform("room.finish", this.#here());
  }

  /** Tickets are short-lived, so a game fetches one just before it connects again. */
  async renewTicket() {
    const { ticket } = await this.#connection.request("room.get", this.#here());
    this.#keep(ticket);
  }

  /** Names the room, so that a late retry cannot act on the player's next one. */
  #here() {
    if (!this.room) throw new RequestError({ code: "not_found", message: "You are in no room." });
    return { room: this.room.id };
  }

  /** @param {ServerEvent} event */
  #receive(event) {
    if (event.ev === "room.state") this.#show(event.room);
    else if (event.ev === "room.ticket") this.#keep(event);
    else if (event.ev === "room.left" && event.room === this.room?.id) this.#end(event.reason);
  }

  /** @param {Room} room */
  #show(room) {
    if (room.id === this.room?.id && room.version < this.room.version) return;
    this.room = room;
    this.changed.emit();
  }

  /** @param {Ticket | null} ticket */
  #keep(ticket) {
    this.#ticket = ticket;
    this.changed.emit();
  }

  /** @param {string} reason */
  #end(reason) {
    this.room = null;
    this.changed.emit();
    this.lost.emit(reason);
  }
}
