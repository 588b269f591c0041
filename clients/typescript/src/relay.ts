import type { Context } from "./context.js";
import { Emitter } from "./emitter.js";
import { LobbydError } from "./error.js";
import type { ServerEvent } from "./wire.js";

/** No UTF-8 has this byte, so a frame that starts with it is not JSON. */
const MARK = 0xff;
const AUDIENCES = ["others", "host", "team"];
const LARGEST_DATA_BYTES = 8 * 1024;
/** The server closes the socket at 32 KiB. */
const LARGEST_FRAME_BYTES = 32 * 1024;
/** A binary frame has one byte for the number of ids, and one for each id's length. */
const MOST_IN_A_BYTE = 255;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** Everybody else with the spectators, the host, the sender's teammates, or these members. */
export type RelayAudience = "others" | "host" | "team" | readonly string[];

export interface RelayEvents {
  /** `data` is whatever that player sent, so check it. */
  message: { from: string; data: unknown };
  bytes: { from: string; bytes: Uint8Array };
  /** Messages from this sender may be missing; from anybody, if it is null. */
  gap: { from: string | null };
  /** One or more of this client's messages reached nobody. */
  refused: LobbydError;
}

/** Messages between the members of a room, which are sent at once or never. */
export class Relay extends Emitter<RelayEvents> {
  #context: Context;

  /** @internal */
  constructor(context: Context) {
    super(context.report);
    this.#context = context;
  }

  /**
   * Sends JSON, or an `ArrayBuffer` or any view of one as bytes. False if the message was dropped,
   * because the client is offline, the socket is backed up or the message is too large. Receivers
   * are not told of that.
   */
  send(data: unknown, to: RelayAudience = "others"): boolean {
    const bytes = bytesOf(data);
    const frame = bytes ? binaryFrame(bytes, to) : textFrame(data, to);
    if (frame) return this.#context.link()?.sendUnlessBackedUp(frame) ?? false;
    const why = "a relay message has at most 8 KiB of data, and 100 ids";
    this.#refuse(new LobbydError("too_large", why, undefined, "relay.send"));
    return false;
  }

  /** @internal */
  receive(event: ServerEvent): void {
    if (event.ev === "relay.message") this.emit("message", event);
    else if (event.ev === "relay.gap") this.emit("gap", { from: event.from ?? null });
    else if (event.ev === "relay.refused") {
      this.#refuse(new LobbydError(event.code, event.message, undefined, "relay.send", event));
    }
  }

  /** @internal */
  receiveBytes(frame: Uint8Array): void {
    const start = 2 + (frame[1] ?? 0);
    if (frame[0] !== MARK || start > frame.length) return;
    // A copy, so that `bytes.buffer` is the payload and nothing else.
    const bytes = frame.slice(start);
    this.emit("bytes", { from: decoder.decode(frame.subarray(2, start)), bytes });
  }

  #refuse(error: LobbydError) {
    if (!this.emit("refused", error)) this.#context.report(error);
  }
}

function bytesOf(data: unknown) {
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  return ArrayBuffer.isView(data) && new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

function textFrame(data: unknown, to: RelayAudience) {
  const json = JSON.stringify(data) ?? "null";
  const frame = `{"op":"relay.send","data":${json},"to":${JSON.stringify(to)}}`;
  return fits(encoder.encode(json), encoder.encode(frame)) && frame;
}

function binaryFrame(payload: Uint8Array, to: RelayAudience) {
  const header = [MARK];
  if (typeof to === "string") {
    header.push(AUDIENCES.indexOf(to));
  } else {
    // No member has a longer id, and the server skips unknown ones too.
    const ids = to.map((id) => encoder.encode(id)).filter((id) => id.length <= MOST_IN_A_BYTE);
    if (ids.length > MOST_IN_A_BYTE) return false;
    header.push(AUDIENCES.length, ids.length);
    for (const id of ids) header.push(id.length, ...id);
  }
  const frame = new Uint8Array(header.length + payload.length);
  frame.set(header);
  frame.set(payload, header.length);
  return fits(payload, frame) && frame;
}

function fits(data: Uint8Array, frame: Uint8Array) {
  return data.length <= LARGEST_DATA_BYTES && frame.length <= LARGEST_FRAME_BYTES;
}
