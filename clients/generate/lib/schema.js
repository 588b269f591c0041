import { readFileSync } from "node:fs";

/**
 * The part of JSON Schema that `lobbyd schema` uses.
 *
 * @typedef {object} Shape
 * @property {string} [$ref]
 * @property {string | string[]} [type]
 * @property {string} [description]
 * @property {unknown} [const]
 * @property {unknown[]} [enum]
 * @property {Shape[]} [anyOf]
 * @property {Shape[]} [oneOf]
 * @property {Shape} [items]
 * @property {Record<string, Shape>} [properties]
 * @property {string[]} [required]
 * @property {Shape | boolean} [additionalProperties]
 */

/** @typedef {{ description: string, changes: boolean, request: Shape, reply: Shape }} Op */

/**
 * @typedef {object} Schema
 * @property {Record<string, Op>} ops
 * @property {Record<string, Shape>} events
 * @property {Shape} error
 * @property {Record<string, Shape>} $defs
 */

/** @typedef {Record<string, string>} Files Contents, by path from the repository's root. */

/** @type {Record<string, string>} An optional field that most calls give, and so is a parameter. */
export const USUAL_FIELDS = { "party.join": "party", "location.set": "location" };

/** @returns {Schema} */
export function readSchema() {
  return JSON.parse(readFileSync(new URL("../../schema.json", import.meta.url), "utf8"));
}

/** @param {string} reference Such as `#/$defs/Room`. */
export function nameOf(reference) {
  return reference.slice(reference.lastIndexOf("/") + 1);
}

/** @param {Shape} shape */
export function fieldsOf({ properties = {}, required = [] }) {
  return Object.entries(properties).map(([name, shape]) => ({
    name,
    shape,
    optional: !required.includes(name),
  }));
}

/**
 * The shapes of which a value has one; each has at most one type or constant.
 *
 * @param {Shape} shape
 * @returns {Shape[]}
 */
export function alternativesOf(shape) {
  const { anyOf, oneOf = anyOf, enum: values, type } = shape;
  if (oneOf && !shape.properties) return oneOf.flatMap(alternativesOf);
  if (values) return values.map((value) => ({ const: value }));
  return Array.isArray(type) ? type.map((one) => ({ ...shape, type: one })) : [shape];
}

/**
 * The values of a type that is one of some strings, each with its meaning if it has one.
 *
 * @param {Shape} shape
 */
export function constantsOf(shape) {
  return alternativesOf(shape)
    .filter((one) => one.const !== undefined)
    .map((one) => ({ value: String(one.const), description: oneLine(one.description) }));
}

/**
 * The ops that the libraries repeat on each new socket: `chat.join`, and every `*.watch`.
 * `undo` ends one, and the field that it requires, `subject`, tells several apart.
 *
 * @param {Schema} schema
 */
export function subscriptionsOf({ ops }) {
  const names = Object.keys(ops).filter((op) => op === "chat.join" || op.endsWith(".watch"));
  return names.map((op) => {
    const undo = op.replace(/join$/, "leave").replace(/watch$/, "unwatch");
    const [subject = "", ...others] = ops[undo]?.request.required ?? [];
    if (others.length > 0) throw new Error(`${undo} must name its watch by one field at most.`);
    return { op, undo: undo in ops ? undo : undefined, subject };
  });
}

/**
 * The ops that get a generated method. The libraries send `hello` themselves, and `relay.send` has
 * a method that bypasses the queue of requests.
 *
 * @param {Schema} schema
 */
export function requestsOf({ ops }) {
  return Object.entries(ops).filter(([op]) => op !== "hello" && op !== "relay.send");
}

/** @param {string} [text] */
export function oneLine(text = "") {
  return text.replace(/\s+/g, " ").trim();
}
