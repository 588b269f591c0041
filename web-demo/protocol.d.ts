// The part of the wire protocol that the demo uses. Only the type checker reads this file.

export interface User {
  id: string;
  name: string;
}

export interface Listing {
  id: string;
  bucket: string;
  name: string;
  /** Null while a game server's room is empty. */
  host: string | null;
  players: number;
  capacity: number;
  score: number;
  has_password: boolean;
  meta: Record<string, unknown>;
}

export interface Member extends User {
  connected: boolean;
  team: string | null;
  ready: boolean;
  /** Any JSON that the member chose. */
  data: { character?: unknown } | null;
}

export interface Room extends Listing {
  version: number;
  state: "waiting" | "starting" | "playing";
  visibility: Visibility;
  locked: boolean;
  code: string;
  min_players: number;
  teams: Record<string, number> | null;
  match: string | null;
  members: Member[];
}

export type Visibility = "public" | "private";

export interface Ticket {
  room: string;
  match: string;
  address: string;
  /** A JWT for the game server; null where the node has no ticket secret. */
  ticket: string | null;
}

export interface Filter {
  name?: string;
}

export interface NewRoom {
  bucket: string;
  name: string;
  capacity: number;
  meta?: Record<string, unknown>;
  visibility?: Visibility;
  password?: string;
  min_players?: number;
  teams?: Record<string, number>;
}

export interface RoomChange {
  name?: string;
  capacity?: number;
  meta?: Record<string, unknown>;
  visibility?: Visibility;
  locked?: boolean;
  /** An empty one removes the password. */
  password?: string;
  if_version?: number;
}

export interface MemberChange {
  ready?: boolean;
  data?: Member["data"];
  team?: string;
  /** Another member, whom the host moves to `team`. */
  user?: string;
}

export type JoinTarget = ({ room: string } | { code: string }) & { password?: string };

export type Credentials = { guest: string } | { session: string };

export interface Welcome {
  user: User;
  session: string;
  heartbeat_ms: number;
  room: Room | null;
  ticket: Ticket | null;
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
  "lobby.recommend": [
    { bucket: string; filter: Filter; limit: number; hold: boolean },
    { rooms: Listing[]; held: string | null },
  ];
  "room.create": [NewRoom, { room: Room }];
  "room.join": [JoinTarget, { room: Room }];
  "room.quick_join": [{ bucket: string; create: NewRoom }, { room: Room }];
  "room.get": [OwnRoom, { room: Room | null; ticket: Ticket | null }];
  "room.leave": [OwnRoom, Nothing];
  "room.update": [OwnRoom & RoomChange, { room: Room }];
  "room.set_member": [OwnRoom & MemberChange, { room: Room }];
  "room.kick": [OwnRoom & { user: string }, { room: Room }];
  "room.transfer": [OwnRoom & { user: string }, { room: Room }];
  "room.start": [OwnRoom & { address: string }, { room: Room }];
  "room.finish": [OwnRoom, { room: Room }];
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
  "room.ticket": Ticket;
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
