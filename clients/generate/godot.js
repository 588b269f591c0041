// Writes the Godot add-on's method for each op, and its list of error codes.

/**
 * @typedef {object} Shape
 * @property {string | string[]} [type]
 * @property {unknown} [const]
 * @property {unknown[]} [enum]
 * @property {Shape[]} [oneOf]
 * @property {Record<string, Shape>} [properties]
 * @property {string[]} [required]
 */

/** @typedef {{ description: string, changes: boolean, request: Shape }} Op */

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

/** @param {string} text */
function docComment(text) {
  const lines = text
    .replace(/\s+/g, " ")
    .match(new RegExp(`\\S.{0,${LINE_LENGTH - 4}}(?= |$)`, "g"));
  return (lines ?? []).map((line) => `## ${line}`);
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
  const line = indent + opening + items.join(", ") + closing;
  if (line.replaceAll("\t", "    ").length <= LINE_LENGTH) return line;
  return `${indent}${opening}\n${indent}\t${items.join(", ")}\n${indent}${closing}`;
}

/**
 * @param {string} op
 * @param {Op} details
 */
function method(op, { description, changes, request: { properties = {}, required = [] } }) {
  const names = Object.keys(properties);
  const needed = names.filter((name) => required.includes(name));
  const optional = names.filter((name) => !required.includes(name) && name !== "nonce");

  const parameters = needed.map(
    (name) => `${name}: ${TYPES[String(properties[name]?.type)] ?? "Variant"}`,
  );
  let fields = `{${needed.map((name) => `"${name}": ${name}`).join(", ")}}`;
  const comment = docComment(description);
  if (optional.length > 0) {
    parameters.push("options: Dictionary = {}");
    fields = needed.length > 0 ? `${fields}.merged(options)` : "options";
    comment.push(...docComment(`Options: ${optional.map((name) => `\`${name}\``).join(", ")}.`));
  }
  return [
    ...comment,
    bracketed("", `func ${op.replace(".", "_")}(`, parameters, ") -> LobbydResult:"),
    bracketed("\t", "return await _request(", [`"${op}"`, fields, String(changes)], ")"),
  ].join("\n");
}

/** @param {Record<string, Op>} ops */
function client(ops) {
  const methods = Object.entries(ops)
    .filter(([op]) => op !== "hello")
    .map(([op, details]) => method(op, details));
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
 * @param {Shape} shape
 * @returns {string[]}
 */
function valuesOf(shape) {
  return shape.oneOf?.flatMap(valuesOf) ?? (shape.enum ?? [shape.const]).map(String);
}

/** @param {Shape} code */
function codes(code) {
  const constants = valuesOf(code).map((value) => `const ${value.toUpperCase()} := "${value}"`);
  return `${NOTICE}
class_name LobbydCodes
extends RefCounted
## The server's values of [member LobbydError.code].

${constants.join("\n")}
`;
}

/** @param {{ ops: Record<string, Op>, $defs: Record<string, Shape> }} schema */
export default function generate({ ops, $defs }) {
  if (!$defs.Code) throw new Error("The schema has no Code.");
  return { [`${FOLDER}/client.gd`]: client(ops), [`${FOLDER}/codes.gd`]: codes($defs.Code) };
}
