/** @import { Schema, Shape } from "./lib/schema.js" */
import { formatted } from "./lib/format.js";
import {
  alternativesOf,
  constantsOf,
  fieldsOf,
  nameOf,
  oneLine,
  requestsOf,
  subscriptionsOf,
} from "./lib/schema.js";

const NOTICE = "// Generated from clients/schema.json by `node clients/generate`. Do not edit.";

/** @type {Record<string, string>} Names that would hide one of JavaScript's own. */
const RENAMED = { Error: "Failure" };

/** The groups of ops that `ChatClient` has. `status` holds who may whisper to a player. */
const CHAT_GROUPS = ["ping", "auth", "account", "chat", "dm", "status", "user", "mod"];

/** @param {Schema} schema */
export default function typescript(schema) {
  return formatted({
    "clients/typescript/src/wire.ts": wire(schema),
    "clients/typescript/src/chat-methods.ts": chatMethods(schema),
    "clients/typescript/src/methods.ts": methods(schema),
  });
}

/** @param {Schema} schema */
function wire({ ops, events, $defs }) {
  const types = Object.entries($defs).map(
    ([name, shape]) => `${comment(shape)}export type ${RENAMED[name] ?? name} = ${typeOf(shape)};`,
  );
  const opEntries = Object.entries(ops).map(
    ([name, op]) =>
      `${comment(op)}"${name}": { fields: ${typeOf(op.request)}; reply: ${typeOf(op.reply)} };`,
  );
  const eventEntries = Object.entries(events).map(
    ([name, shape]) => `${comment(shape)}"${name}": ${typeOf(shape)};`,
  );
  return `${NOTICE}

    export type Op = keyof Ops;
    export type Fields<O extends Op> = Ops[O]["fields"];
    export type Reply<O extends Op> = Ops[O]["reply"];
    export type ServerEvent = Events[keyof Events];

    export interface Ops {${opEntries.join("\n")}}

    export interface Events {${eventEntries.join("\n")}}

    ${types.join("\n\n")}`;
}

/** @param {string} op */
function isForChat(op) {
  return CHAT_GROUPS.includes(groupOf(op)) && op !== "user.nearby";
}

/** @param {string} op */
function groupOf(op) {
  return op.split(".")[0] ?? op;
}

/** @param {Schema} schema */
function chatMethods(schema) {
  const requests = requestsOf(schema).filter(([name]) => isForChat(name));
  const names = requests.map(([name]) => name);
  const changes = names.filter((name) => schema.ops[name]?.changes);
  return `${NOTICE}

    import { Emitter } from "./emitter.js";
    import type { Fields, Op, Reply } from "./wire.js";

    export const CHAT_OPS = ${JSON.stringify(names)} as const;

    export type ChatOp = (typeof CHAT_OPS)[number];

    /** Those of them that take a nonce. */
    export const CHAT_CHANGES: ReadonlySet<Op> = new Set(${JSON.stringify(changes)});

    /** The fields may be left out where none is required. */
    export type Arguments<O extends Op> =
      Record<never, never> extends Fields<O> ? [fields?: Fields<O>] : [fields: Fields<O>];

    export type Method<O extends Op> = (...fields: Arguments<O>) => Promise<Reply<O>>;

    /** A method for each op that chat needs. */
    export abstract class ChatMethods<Values> extends Emitter<Values> {
      ${members(requests)}

      /** @internal */
      protected abstract sendRequest<O extends Op>(op: O, fields?: object): Promise<Reply<O>>;

      /** @internal */
      protected method<O extends Op>(op: O): Method<O> {
        return (...[fields]) => this.sendRequest(op, fields);
      }
    }`;
}

/** @param {Schema} schema */
function methods(schema) {
  const subjects = subscriptionsOf(schema).flatMap(({ op, undo, subject }) =>
    (undo ? [op, undo] : [op]).map((name) => `"${name}": "${subject}"`),
  );
  const others = requestsOf(schema).flatMap(([name]) => (isForChat(name) ? [] : [name]));
  const changes = others.filter((name) => schema.ops[name]?.changes);
  // A group that chat has only a part of is declared again whole.
  const groups = new Set(others.map(groupOf));
  // `client.shared()` gives the live copy, which has its own `set`.
  groups.delete("shared");
  return `${NOTICE}

    import { ChatClient, type ChatClientEvents } from "./chat-client.js";
    import type { Op } from "./wire.js";

    /** The ops beyond chat that take a nonce. */
    export const CHANGES: ReadonlySet<Op> = new Set(${JSON.stringify(changes)});

    /** The ops that begin or end a subscription, with the field, if any, that tells several apart. */
    export const SUBJECTS: Partial<Record<Op, string>> = {\n${subjects.join(",")}};

    export type CallableOp = Exclude<Op, "hello" | "relay.send">;

    /** Adds a method for each op beyond chat. */
    export abstract class Methods<Values extends ChatClientEvents> extends ChatClient<Values> {
      ${members(requestsOf(schema).filter(([name]) => groups.has(groupOf(name))))}
    }`;
}

/**
 * A class's members for these ops: `room.quick_join` becomes `quickJoin` in the member `room`.
 *
 * @param {[string, { description?: string }][]} requests
 */
function members(requests) {
  /** @type {Map<string, string[]>} */
  const groups = new Map();
  const declared = [];
  for (const [name, op] of requests) {
    const [group = "", verb] = name.split(".");
    const method = `this.method("${name}")`;
    if (verb) {
      const camelCased = verb.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
      groups.set(group, [...(groups.get(group) ?? []), `${comment(op)}${camelCased}: ${method},`]);
    } else {
      declared.push(`${comment(op)}readonly ${name} = ${method};`);
    }
  }
  for (const [group, entries] of groups) {
    declared.push(`readonly ${group} = {\n${entries.join("\n")}};`);
  }
  return declared.join("\n\n");
}

/** @param {{ description?: string }} described */
function comment({ description }) {
  return description ? `/** ${oneLine(description)} */\n` : "";
}

/**
 * @param {Shape} shape
 * @returns {string}
 */
function typeOf(shape) {
  const constants = constantsOf(shape);
  if (constants.length > 1 && constants.every(({ description }) => description)) {
    return constants.map((one) => `\n${comment(one)}| "${one.value}"`).join("");
  }
  return [...new Set(alternativesOf(shape).map(singleType))].join(" | ");
}

/** @param {Shape} shape */
function singleType(shape) {
  if (shape.$ref) return RENAMED[nameOf(shape.$ref)] ?? nameOf(shape.$ref);
  if (shape.const !== undefined) return JSON.stringify(shape.const);
  if (shape.type === "array") return `(${typeOf(shape.items ?? {})})[]`;
  if (shape.type === "object") return objectType(shape);
  return shape.type === "integer" ? "number" : (shape.type ?? "unknown");
}

/** @param {Shape} shape */
function objectType(shape) {
  // An object that lists no fields, such as `meta`, may have any.
  const { additionalProperties: others = !shape.properties, oneOf } = shape;
  const fields = fieldsOf(shape).map(
    (field) =>
      `${comment(field.shape)}${field.name}${field.optional ? "?" : ""}: ${typeOf(field.shape)};`,
  );
  const parts = [
    fields.length > 0 && `{ ${fields.join("\n")} }`,
    others && `Record<string, ${typeOf(others === true ? {} : others)}>`,
    oneOf && `(${typeOf({ oneOf })})`,
  ];
  return parts.filter(Boolean).join(" & ") || "Record<string, never>";
}
