import { LobbydError } from "./error.js";
import type { Timer } from "./timing.js";
import type { Failure, Op, Reply, ServerEvent } from "./wire.js";

const CLOSED_ABNORMALLY = 1006;
/** The server could not read a request, so sending it again would close the next socket too. */
const UNREADABLE = [1002, 1007, 1009];
/** A second's worth at the server's default limit. What waits behind more would be stale. */
const BACKED_UP_BYTES = 64 * 1024;

/** What the library needs of a WebSocket. The browser's has it, and so has that of `ws`. */
export interface Socket {
  binaryType?: string;
  readonly bufferedAmount?: number;
  send(frame: string | Uint8Array): void;
  close(): void;
  addEventListener(type: "open" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { code: number }) => void): void;
}

export interface Frame {
  direction: "in" | "out";
  text: string;
}

export interface LinkOwner {
  opened(): void;
  frame(frame: Frame): void;
  event(event: ServerEvent): void;
  bytes(frame: Uint8Array): void;
  closed(code: number): void;
}

/** Not a promise: a reply must be taken in before the event that follows it in the same tick. */
export type Answer<Ok> = (outcome: Ok | LobbydError) => void;

/** One WebSocket, from open to close. It pairs requests with replies, and notices silence. */
export class Link {
  #socket: Socket;
  #owner: LinkOwner;
  #silenceMs: number;
  #state: "opening" | "open" | "closed" = "opening";
  #lastId = 0;
  #waiting = new Map<number, Answer<never>>();
  #timer: Timer;

  constructor(socket: Socket, silenceMs: number, owner: LinkOwner) {
    this.#socket = socket;
    this.#silenceMs = silenceMs;
    this.#owner = owner;
    socket.addEventListener("open", () => {
      if (this.#state === "closed") return;
      this.#state = "open";
      owner.opened();
    });
    // A Blob is read asynchronously, so later text frames would overtake it.
    socket.binaryType = "arraybuffer";
    socket.addEventListener("message", ({ data }) =>
      data instanceof ArrayBuffer ? this.#receiveBytes(data) : this.#receive(String(data)),
    );
    socket.addEventListener("close", ({ code }) => this.close(code));
    // Without a listener `ws` throws. Some sockets fail to open with no close event.
    socket.addEventListener("error", () => this.#state === "opening" && this.close());
    this.#expectLife();
  }

  get isOpen(): boolean {
    return this.#state === "open";
  }

  send<O extends Op>(op: O, fields: object, answer: Answer<Reply<O>> = () => {}): void {
    if (!this.isOpen) return;
    const id = ++this.#lastId;
    const text = JSON.stringify(Object.assign({ id, op }, fields, { id, op }));
    this.#waiting.set(id, answer);
    this.#socket.send(text);
    this.#owner.frame({ direction: "out", text });
  }

  /** For a frame that gets no reply, and is worthless when late. Says whether it was sent. */
  sendUnlessBackedUp(frame: string | Uint8Array): boolean {
    if (!this.isOpen || (this.#socket.bufferedAmount ?? 0) > BACKED_UP_BYTES) return false;
    this.#socket.send(frame);
    if (typeof frame === "string") this.#owner.frame({ direction: "out", text: frame });
    return true;
  }

  /** Ends the link at once: on a dead network the socket's own close event can take minutes. */
  close(code = CLOSED_ABNORMALLY): void {
    if (this.#state === "closed") return;
    this.#state = "closed";
    clearTimeout(this.#timer);
    this.#socket.close();
    const [culprit] = this.#waiting.values();
    if (UNREADABLE.includes(code)) {
      culprit?.(new LobbydError("bad_request", `the server closed the socket with ${code}`));
    }
    this.#owner.closed(code);
  }

  #expectLife() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = setTimeout(() => this.close(), this.#silenceMs);
      this.send("ping", {});
    }, this.#silenceMs);
  }

  #receiveBytes(frame: ArrayBuffer) {
    if (!this.isOpen) return;
    this.#expectLife();
    this.#owner.bytes(new Uint8Array(frame));
  }

  #receive(text: string) {
    if (this.isOpen) this.#owner.frame({ direction: "in", text });
    // The frame's handler may have closed the link.
    if (!this.isOpen) return;
    this.#expectLife();
    const frame = parse(text);
    if (!frame) return;
    if (typeof frame.ev === "string") return this.#owner.event(frame as unknown as ServerEvent);

    // A request whose id could not be read is still answered in its turn.
    const [oldest] = this.#waiting.keys();
    const id = frame.id === null ? oldest : frame.id;
    if (id === undefined) return;
    const answer = this.#waiting.get(id);
    this.#waiting.delete(id);
    const { ok, error } = frame;
    const waitMs = error?.retry_after_ms ?? undefined;
    answer?.(error ? new LobbydError(error.code, error.message, waitMs, undefined, error) : ok);
  }
}

interface Incoming {
  ev?: unknown;
  id?: number | null;
  ok: never;
  error?: Failure;
}

function parse(text: string): Incoming | null {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
