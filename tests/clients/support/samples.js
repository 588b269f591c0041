/** @import { Shape } from "../../../clients/generate/lib/schema.js" */
/** @import { Entry } from "./journal.js" */
import {
  alternativesOf,
  fieldsOf,
  nameOf,
  readSchema,
} from "../../../clients/generate/lib/schema.js";
import { BOARD, BUCKET, CHANNEL } from "./world.js";

const { ops, $defs } = readSchema();

/** @type {Entry} By field, where a value must mean something. */
const BY_NAME = { board: BOARD, bucket: BUCKET, channel: CHANNEL };

/** @type {Entry} */
const BY_TYPE = { boolean: true, integer: 4, number: 0.5 };

/**
 * A value for each field that an op requires.
 *
 * @param {string} op
 * @param {Entry} chosen Values to prefer, by field.
 * @returns {Entry}
 */
export function sampleFields(op, chosen = {}) {
  return sample({ ...ops[op]?.request, type: "object" }, op, { ...BY_NAME, ...chosen });
}

/**
 * @param {Shape} shape
 * @param {string} name A text is its field's name, so that swapped arguments show.
 * @param {Entry} chosen
 * @returns {Entry[string]}
 */
function sample(shape, name, chosen) {
  const [first = {}] = alternativesOf(shape);
  if (first.$ref) return sample($defs[nameOf(first.$ref)] ?? {}, name, chosen);
  if (first.type === "array") return [sample(first.items ?? {}, name, chosen)];
  if (first.type !== "object") return first.const ?? BY_TYPE[String(first.type)] ?? name;
  const required = fieldsOf(first).filter(({ optional }) => !optional);
  return Object.fromEntries(
    required.map((field) => [
      field.name,
      chosen[field.name] ?? sample(field.shape, field.name, chosen),
    ]),
  );
}
