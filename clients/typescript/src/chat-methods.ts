// Generated from clients/schema.json by `node clients/generate`. Do not edit.

import { Emitter } from "./emitter.js";
import type { Fields, Op, Reply } from "./wire.js";

export const CHAT_OPS = [
  "auth.refresh",
  "account.link",
  "ping",
  "chat.join",
  "chat.leave",
  "chat.send",
  "chat.history",
  "chat.signal",
  "chat.members",
  "chat.trending",
  "chat.dm",
  "dm.list",
  "dm.read",
  "status.set",
  "status.get",
  "user.find",
  "user.block",
  "user.unblock",
  "user.blocks",
  "user.report",
  "mod.delete",
  "mod.mute",
  "mod.unmute",
  "mod.ban",
  "mod.unban",
  "mod.slow",
  "mod.resolve",
  "mod.mutes",
  "mod.bans",
  "mod.sanctions",
  "mod.reports",
  "mod.log",
] as const;

export type ChatOp = (typeof CHAT_OPS)[number];

/** Those of them that take a nonce. */
export const CHAT_CHANGES: ReadonlySet<Op> = new Set([
  "account.link",
  "chat.send",
  "dm.read",
  "status.set",
  "user.block",
  "user.unblock",
  "user.report",
  "mod.delete",
  "mod.mute",
  "mod.unmute",
  "mod.ban",
  "mod.unban",
  "mod.slow",
  "mod.resolve",
]);

/** The fields may be left out where none is required. */
export type Arguments<O extends Op> =
  Record<never, never> extends Fields<O> ? [fields?: Fields<O>] : [fields: Fields<O>];

export type Method<O extends Op> = (...fields: Arguments<O>) => Promise<Reply<O>>;

/** A method for each op that chat needs. */
export abstract class ChatMethods<Values> extends Emitter<Values> {
  /** Reads the server's time, in Unix milliseconds. */
  readonly ping = this.method("ping");

  readonly auth = {
    /** Replaces the connection's token with a new one for the same user, so that the socket stays open. */
    refresh: this.method("auth.refresh"),
  };

  readonly account = {
    /** Gives all that the calling guest owns to the user of `token`. The socket then closes with 4003, and the player logs in with the token. If both have progress, it answers `conflict` until `keep` says whose stays. */
    link: this.method("account.link"),
  };

  readonly chat = {
    /** Subscribes to a channel's events. They start after the cursor `after`, with the last `recent` messages, or by default with the next message. Joining again restarts from the new position. */
    join: this.method("chat.join"),
    /** Unsubscribes from a channel. */
    leave: this.method("chat.leave"),
    /** Sends a message to a channel. The caller need not have joined it. */
    send: this.method("chat.send"),
    /** Reads a channel's latest messages, or those before the cursor `before`. The oldest comes first. */
    history: this.method("chat.history"),
    /** Sends a signal, such as `typing`, to those who have joined a channel. A signal is not stored. */
    signal: this.method("chat.signal"),
    /** Lists and counts the users who have joined a channel. */
    members: this.method("chat.members"),
    /** Lists the busiest public channels. */
    trending: this.method("chat.trending"),
    /** Gives the name of the channel for direct messages between the caller and another user. */
    dm: this.method("chat.dm"),
  };

  readonly dm = {
    /** Lists the caller's direct conversations, the most recently active first. */
    list: this.method("dm.list"),
    /** Marks a direct message and all earlier ones as read, on all of the caller's devices. */
    read: this.method("dm.read"),
  };

  readonly status = {
    /** Changes the caller's status and privacy settings. A field that is left out keeps its value. */
    set: this.method("status.set"),
    /** Reads the caller's status and privacy settings. */
    get: this.method("status.get"),
  };

  readonly user = {
    /** Finds the users with exactly this name, or the user with this id. It leaves out those who are banned, and those whom the caller may not contact. Without a database, a name finds only users who are online. */
    find: this.method("user.find"),
    /** Blocks a user. This also ends any friendship or friend request between the two. */
    block: this.method("user.block"),
    /** Unblocks a user. */
    unblock: this.method("user.unblock"),
    /** Lists the users whom the caller has blocked, in order of id. */
    blocks: this.method("user.blocks"),
    /** Reports a `user` to the moderators, or the message that has the cursor `target` in `channel`. */
    report: this.method("user.report"),
  };

  readonly mod = {
    /** Deletes the message that has the cursor `target` in `channel`. Every `mod.*` op is for moderators only, except that a guild's officers may delete, mute and unmute in its channel. */
    delete: this.method("mod.delete"),
    /** Mutes a user in one channel, or without `channel` in every channel. */
    mute: this.method("mod.mute"),
    /** Lifts a user's mute in `channel`. Without `channel`, it lifts the mute that covers every channel. */
    unmute: this.method("mod.unmute"),
    /** Bans a user: closes their sockets, and refuses their logins. */
    ban: this.method("mod.ban"),
    /** Lifts a user's ban. */
    unban: this.method("mod.unban"),
    /** Sets a channel's slow mode: the least time between one user's messages. An `interval_ms` of 0 ends it. */
    slow: this.method("mod.slow"),
    /** Closes a player's report. */
    resolve: this.method("mod.resolve"),
    /** Lists the mutes in force, in order of user id. */
    mutes: this.method("mod.mutes"),
    /** Lists the bans in force, in order of user id. */
    bans: this.method("mod.bans"),
    /** Reads a user's current ban and mutes, and whether lobbyd knows the user. */
    sanctions: this.method("mod.sanctions"),
    /** Lists the open reports, oldest first. With `user`, it lists only those about that user. */
    reports: this.method("mod.reports"),
    /** Reads the log of moderators' actions, newest first. */
    log: this.method("mod.log"),
  };

  /** @internal */
  protected abstract sendRequest<O extends Op>(op: O, fields?: object): Promise<Reply<O>>;

  /** @internal */
  protected method<O extends Op>(op: O): Method<O> {
    return (...[fields]) => this.sendRequest(op, fields);
  }
}
