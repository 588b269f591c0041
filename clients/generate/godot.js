// Writes the Godot add-on's method for each op, its error codes and reasons, and the ops that subscribe.

/** @import { Op, Schema, Shape } from "./lib/schema.js" */
import { constantsOf, USUAL_FIELDS, requestsOf, subscriptionsOf } from "./lib/schema.js";

const FOLDER = "clients/godot/addons/lobbyd";
const NOTICE = "# Generated from clients/schema.json by `node clients/generate`. Do not edit.";
/** gdlint's and gdformat's, in which a tab counts as four. */
const LINE_LENGTH = 100;

/** @type {Record<string, string>} */
const TYPES = {
  array: "Array",
  boolean: "bool",
  integer: "int",
  number: "float",
  object: "Dictionary",
  string: "String",
};

/** Likely names of fields that a parameter cannot have. */
const TAKEN = ["class", "match", "options", "pass", "self", "signal", "when"];

/** @param {string} field */
function parameterFor(field) {
  return TAKEN.includes(field) ? `the_${field}` : field;
}

/** @param {string} text */
function docComment(text) {
  const lines = text
    .replace(/\s+/g, " ")
    .match(new RegExp(`\\S.{0,${LINE_LENGTH - 4}}(?= |$)`, "g"));
  return (lines ?? []).map((line) => `## ${line}`);
}

/** @param {string} line */
function fits(line) {
  return line.replaceAll("\t", "    ").length <= LINE_LENGTH;
}

/**
 * On one line if it fits, and else broken as gdformat breaks it.
 *
 * @param {string} indent
 * @param {string} opening
 * @param {string[]} items
 * @param {string} closing
 */
function bracketed(indent, opening, items, closing) {
  const whole = indent + opening + items.join(", ") + closing;
  if (fits(whole)) return whole;
  const inner = `${indent}\t`;
  const body = inner + items.join(fits(inner + items.join(", ")) ? ", " : `,\n${inner}`);
  return `${indent}${opening}\n${body}\n${indent}${closing}`;
}

/**
 * @param {string} op
 * @param {Op} details
 */
function method(op, { description, changes, request: { properties = {}, required = [] } }) {
  const names = Object.keys(properties);
  const needed = names.filter((name) => required.includes(name) || name === USUAL_FIELDS[op]);
  const optional = names.filter((name) => !needed.includes(name) && name !== "nonce");

  const parameters = needed.map((name) => {
    const type = TYPES[String(properties[name]?.type)] ?? "Variant";
    return `${parameterFor(name)}: ${required.includes(name) ? type : "Variant"}`;
  });
  const entries = needed.map((name) => `"${name}": ${parameterFor(name)}`);
  const inline = `{${entries.join(", ")}}`;
  const fields = fits(`\t\t${inline},`) ? inline : `{\n\t\t\t${entries.join(",\n\t\t\t")}\n\t\t}`;
  const passed = [`"${op}"`, fields, String(changes)];
  const comment = docComment(description);
  if (op in USUAL_FIELDS) comment.push(`## \`${USUAL_FIELDS[op]}\` may be null.`);
  if (optional.length > 0) {
    parameters.push("options: Dictionary = {}");
    passed.push("options");
    comment.push(...docComment(`Options: ${optional.map((name) => `\`${name}\``).join(", ")}.`));
  }
  return [
    ...comment,
    bracketed("", `func ${op.replace(".", "_")}(`, parameters, ") -> LobbydResult:"),
    bracketed("\t", "return await _request(", passed, ")"),
  ].join("\n");
}

/** @param {Schema} schema */
function client(schema) {
  const methods = requestsOf(schema).map(([op, details]) => method(op, details));
  return `# gdlint: disable=max-public-methods
${NOTICE}
class_name LobbydClient
extends LobbydCore
## A player's connection to lobbyd, with a method for each op. [LobbydCore] has the rest.

@warning_ignore_start("shadowed_variable_base_class")


${methods.join("\n\n\n")}
`;
}

/**
 * @param {string} className
 * @param {string} member The field of an error that has these values.
 * @param {Shape | undefined} shape
 */
function errorValues(className, member, shape) {
  if (!shape) throw new Error(`The schema has no type for an error's ${member}.`);
  const constants = constantsOf(shape).flatMap(({ value, description }) => [
    ...docComment(description),
    `const ${value.toUpperCase()} := "${value}"`,
  ]);
  return `${NOTICE}
class_name ${className}
extends RefCounted
## The server's values of [member LobbydError.${member}].

${constants.join("\n")}
`;
}

/** @param {Schema} schema */
function topics(schema) {
  const all = subscriptionsOf(schema);
  const subjects = all.map(({ op, subject }) => `\t"${op}": "${subject}",`);
  const undoes = all.flatMap(({ op, undo }) => (undo ? [`\t"${undo}": "${op}",`] : []));
  return `${NOTICE}
extends RefCounted

## Each op that subscribes, with the field that tells its subscriptions apart.
const SUBJECTS: Dictionary[String, String] = {
${subjects.join("\n")}
}
## Each op that ends a subscription, with the op that began it.
const UNDOES: Dictionary[String, String] = {
${undoes.join("\n")}
}
`;
}

/** @param {Schema} schema */
export default function generate(schema) {
  return {
    [`${FOLDER}/client.gd`]: client(schema),
    [`${FOLDER}/codes.gd`]: errorValues("LobbydCodes", "code", schema.$defs.Code),
    [`${FOLDER}/reasons.gd`]: errorValues("LobbydReasons", "reason", schema.$defs.ErrorReason),
    [`${FOLDER}/internal/topics.gd`]: topics(schema),
  };
}
