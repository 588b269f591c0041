/** @import { Schema, Shape } from "./lib/schema.js" */
import { alternativesOf, constantsOf, fieldsOf, nameOf, oneLine } from "./lib/schema.js";

const INTRODUCTION = `<!-- Generated from clients/schema.json by \`node clients/generate\`. Do not edit. -->

# Protocol reference

Every [op](#ops), [event](#events) and [type](#types), from [the schema](../../clients/schema.json) that \`lobbyd schema\`
prints. [The protocol](protocol.md) has the rules and the limits.

A field with \`?\` may be absent, and in a request also null. An op marked † changes something, and takes a \`nonce\`.`;

/** @param {Schema} schema */
export default function reference(schema) {
  return { "docs/reference/ops.md": new Page(schema).toString() };
}

class Page {
  #schema;
  /** @type {Set<string>} The types that are linked to, and so need a section. */
  #linked = new Set();

  /** @param {Schema} schema */
  constructor(schema) {
    this.#schema = schema;
  }

  toString() {
    const error = `A request that fails is answered with an \`error\`: ${this.#type(this.#schema.error)}.`;
    const parts = [INTRODUCTION, "## Ops", error, ...this.#ops(), "## Events", this.#events()];
    return `${[...parts, "## Types", ...this.#types()].join("\n\n")}\n`;
  }

  #ops() {
    /** @type {Map<string, string[][]>} */
    const groups = new Map();
    for (const [name, op] of Object.entries(this.#schema.ops)) {
      const group = /^(?!auth)(\w+)\./.exec(name)?.[1];
      const heading = group ? `### \`${group}.*\`` : "### The connection";
      const row = [
        `\`${name}\`${op.changes ? " †" : ""}`,
        this.#fields(op.request, { inRequest: true }),
        this.#reply(op.reply),
        oneLine(op.description),
      ];
      groups.set(heading, [...(groups.get(heading) ?? []), row]);
    }
    const columns = ["Op", "Fields", "`ok`", "Meaning"];
    return [...groups].flatMap(([heading, rows]) => [heading, table(columns, rows)]);
  }

  #events() {
    const rows = Object.entries(this.#schema.events).map(([name, shape]) => [
      `\`${name}\``,
      this.#fields(shape),
      oneLine(shape.description),
    ]);
    return table(["Event", "Fields", "Meaning"], rows);
  }

  #types() {
    /** @type {Map<string, string>} */
    const sections = new Map();
    // The loop also reaches the types that it links to as it goes.
    for (const name of this.#linked) {
      const shape = this.#schema.$defs[name] ?? {};
      const parts = [`### ${name}`, oneLine(shape.description), this.#definition(shape)];
      sections.set(name, parts.filter(Boolean).join("\n\n"));
    }
    return [...sections.keys()].sort().map((name) => sections.get(name));
  }

  /** @param {Shape} shape */
  #definition(shape) {
    const constants = constantsOf(shape);
    if (constants.length > 0 && constants.every(({ description }) => description)) {
      const rows = constants.map(({ value, description }) => [`\`${value}\``, description]);
      return table(["Value", "Meaning"], rows);
    }
    if (!shape.properties) return `One of ${this.#type(shape)}.`;
    const rows = fieldsOf(shape).map((field) => [
      label(field),
      this.#type(field.shape),
      oneLine(field.shape.description),
    ]);
    const width = rows.some(([, , meaning]) => meaning) ? 3 : 2;
    return table(
      ["Field", "Type", "Meaning"].slice(0, width),
      rows.map((row) => row.slice(0, width)),
    );
  }

  /** @param {Shape} shape A reply's own type is written out, which saves the reader a jump. */
  #reply(shape) {
    return this.#fields(shape.$ref ? (this.#schema.$defs[nameOf(shape.$ref)] ?? {}) : shape);
  }

  /** @param {Shape} shape */
  #fields(shape, { inRequest = false } = {}) {
    return fieldsOf(shape)
      .filter(({ name }) => name !== "ev" && name !== "nonce")
      .map((field) => `${label(field)}: ${this.#type(field.shape, inRequest)}`)
      .join("<br>");
  }

  /**
   * @param {Shape} shape
   * @returns {string}
   */
  #type(shape, withoutNull = false) {
    const alternatives = alternativesOf(shape).filter(
      ({ type }) => !withoutNull || type !== "null",
    );
    const names = alternatives.map((one) => this.#singleType(one));
    const last = names.pop() ?? "";
    return names.length > 0 ? `${names.join(", ")} or ${last}` : last;
  }

  /** @param {Shape} shape */
  #singleType(shape) {
    const { $ref, type, items = {}, additionalProperties: values } = shape;
    if ($ref) {
      const name = nameOf($ref);
      this.#linked.add(name);
      return `[${name}](#${name.toLowerCase()})`;
    }
    if (shape.const !== undefined) return `\`${JSON.stringify(shape.const)}\``;
    if (type === "array") return `list of ${this.#type(items)}`;
    if (shape.properties) return `{${this.#fields(shape).replaceAll("<br>", ", ")}}`;
    if (typeof values === "object") {
      const value = this.#type(values);
      return `map of ${value.endsWith(" or null") ? `(${value})` : value}`;
    }
    return String(type ?? "any JSON");
  }
}

/** @param {{ name: string, optional: boolean }} field */
function label({ name, optional }) {
  return `\`${name}${optional ? "?" : ""}\``;
}

/**
 * @param {string[]} columns
 * @param {string[][]} rows
 */
function table(columns, rows) {
  const line = (/** @type {string[]} */ cells) =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(columns), `${"|---".repeat(columns.length)}|`, ...rows.map(line)].join("\n");
}
