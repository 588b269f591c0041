// The part of the wire protocol that the demo uses. Only the type checker reads this file.

export interface User {
  id: string;
  name: string;
}

export interface Listing {
  id: string;
  bucket: string;
  name: string;
  host: string;
  players: number;
  capacity: number;
  score: number;
  has_password: boolean;
  meta: Record<string, unknown>;
}

export interface Member extends User {
  connected: boolean;
}

export interface Room extends Listing {
  version: number;
  members: Member[];
}

export interface Filter {
  name?: string;
}

export interface NewRoom {
  bucket: string;
  name: string;
  capacity: number;
  meta?: Record<string, unknown>;
}

export interface RoomChange {
  name?: string;
  capacity?: number;
  meta?: Record<string, unknown>;
}

export type Credentials = { guest: string } | { session: string };

export interface Welcome {
  user: User;
  session: string;
  heartbeat_ms: number;
  room: Room | null;
}

export interface Position {
  channel: string;
  cursor: string;
  seq: number;
}

export interface Message extends Position {
  from: User | null;
  /** Absent from a message that is deleted or hidden. */
  text?: string;
  ts: number;
}

type Nothing = Record<never, never>;
type OwnRoom = { room: string };

/** Each op's fields, then its `ok`. */
export interface Ops {
  hello: [Credentials, Welcome];
  ping: [Nothing, { ts: number }];
  "presence.watch": [{ users: string[] }, { users: { id: string; online: boolean }[] }];
  "presence.count": [Nothing, { online: number }];
  "chat.join": [{ channel: string; after?: string; recent?: number }, { cursor: string }];
  "chat.leave": [{ channel: string }, Nothing];
  "chat.send": [{ channel: string; text: string }, { cursor: string; seq: number }];
  "lobby.watch": [{ bucket: string; filter: Filter }, Nothing];
  "lobby.unwatch": [{ bucket: string }, Nothing];
  "room.create": [NewRoom, { room: Room }];
  "room.join": [{ room: string }, { room: Room }];
  "room.leave": [OwnRoom, Nothing];
  "room.update": [OwnRoom & RoomChange, { room: Room }];
}

export interface Events {
  "presence.update": { user: string; online: boolean };
  "chat.message": Message;
  "chat.deleted": Position & { target: string };
  "chat.gap": { channel: string; cursor: string; reason: "trimmed" | "reset" };
  "chat.left": { channel: string; reason: string };
  "lobby.snapshot": { bucket: string; rooms: Listing[] };
  "lobby.delta": { bucket: string; upsert: Listing[]; remove: string[] };
  "room.state": { room: Room };
  "room.left": { room: string; reason: string };
}

export type Op = keyof Ops;
export type Fields<O extends Op> = Ops[O][0];
export type Ok<O extends Op> = Ops[O][1];
export type ServerEvent = { [E in keyof Events]: { ev: E } & Events[E] }[keyof Events];

export interface Failure {
  code: string;
  message: string;
  retry_after_ms?: number;
}

export interface Reply {
  id: number | null;
  ok?: unknown;
  error?: Failure;
}
