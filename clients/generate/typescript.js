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

/** @param {Schema} schema */
export default function typescript(schema) {
  return formatted({
    "clients/typescript/src/wire.ts": wire(schema),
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

/** @param {Schema} schema */
function methods(schema) {
  const { ops } = schema;
  const subjects = subscriptionsOf(schema).flatMap(({ op, undo, subject }) =>
    (undo ? [op, undo] : [op]).map((name) => `"${name}": "${subject}"`),
  );
  const changes = Object.keys(ops).filter((name) => ops[name]?.changes);
  /** @type {Map<string, string[]>} */
  const groups = new Map();
  const members = [];
  for (const [name, op] of requestsOf(schema)) {
    const [group = "", verb] = name.split(".");
    // `client.shared()` gives the live copy, which has its own `set`.
    if (group === "shared") continue;
    const method = `this.#method("${name}")`;
    if (verb) {
      const camelCased = verb.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
      groups.set(group, [...(groups.get(group) ?? []), `${comment(op)}${camelCased}: ${method},`]);
    } else {
      members.push(`${comment(op)}readonly ${name} = ${method};`);
    }
  }
  for (const [group, entries] of groups) {
    members.push(`readonly ${group} = {\n${entries.join("\n")}};`);
  }
  return `${NOTICE}

    import { Emitter } from "./emitter.js";
    import type { Fields, Op, Reply } from "./wire.js";

    /** The ops that take a nonce. */
    export const CHANGES: ReadonlySet<Op> = new Set(${JSON.stringify(changes)});

    /** The ops that begin or end a subscription, with the field, if any, that tells several apart. */
    export const SUBJECTS: Partial<Record<Op, string>> = {\n${subjects.join(",")}};

    export type CallableOp = Exclude<Op, "hello" | "relay.send">;

    /** The fields may be left out where none is required. */
    export type Arguments<O extends Op> =
      Record<never, never> extends Fields<O> ? [fields?: Fields<O>] : [fields: Fields<O>];

    export type Method<O extends Op> = (...fields: Arguments<O>) => Promise<Reply<O>>;

    /** A method for each op. */
    export abstract class Methods<Values> extends Emitter<Values> {
      ${members.join("\n\n")}

      abstract call<O extends CallableOp>(op: O, ...fields: Arguments<O>): Promise<Reply<O>>;

      #method<O extends CallableOp>(op: O): Method<O> {
        return (...fields) => this.call(op, ...fields);
      }
    }`;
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
