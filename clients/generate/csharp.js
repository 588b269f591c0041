// The C# library's wire types and op methods, and the .meta files of its Unity package.

/** @import { Schema, Shape } from "./lib/schema.js" */
import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import path from "node:path";
import { constantsOf, nameOf, USUAL_FIELDS, requestsOf, subscriptionsOf } from "./lib/schema.js";

/**
 * @typedef {object} Type A C# type, with the expressions that convert it from and to a JToken.
 * @property {string} name
 * @property {(json: string) => string} read
 * @property {(value: string) => string} write
 * @property {string} [constants] The class that lists its known values.
 */

const PACKAGE = "clients/csharp";
/** Names that would say too little in a game's own code. */
const RENAMED = new Map([
  ["Code", "ErrorCode"],
  ["Message", "ChatMessage"],
  ["Filter", "RoomFilter"],
  ["Phase", "RoomPhase"],
  ["Visibility", "RoomVisibility"],
  ["Ticket.Ticket", "Jwt"],
]);
/** Each needs two classes: one that the game fills in, and one that is read-only. */
const SENT_AND_RECEIVED = new Set(["Location"]);
const SCALARS = new Map([
  ["string", "string"],
  ["integer", "long"],
  ["number", "double"],
  ["boolean", "bool"],
]);

/** @type {Type} For a required field that takes any JSON, where null is a value and not an omission. */
const JSON_OR_NULL = { ...cast("JToken?"), write: (value) => `${value}?.DeepClone()` };

/** @param {Schema} schema */
export default function generate(schema) {
  const sources = new Sources(schema);
  const generated = {
    "Runtime/Generated/LobbyClient.Ops.cs": file([sources.methods()]),
    "Runtime/Generated/LobbyEvents.cs": file([sources.eventHub()]),
    "Runtime/Generated/Requests.cs": file(sources.written.values()),
    "Runtime/Generated/Received.cs": file(sources.read.values()),
    "Runtime/Generated/Constants.cs": file(sources.constants()),
    "Runtime/Generated/Topics.cs": file([topics(schema)]),
  };
  const files = Object.entries({ ...generated, ...metaFiles(Object.keys(generated)) });
  return Object.fromEntries(files.map(([name, content]) => [`${PACKAGE}/${name}`, content]));
}

/** @param {Schema} schema */
function topics(schema) {
  const all = subscriptionsOf(schema);
  const arms = all.map(({ op, undo, subject }) => {
    const topic = subject ? `"${op} " + fields["${subject}"]` : `"${op}"`;
    return `"${op}"${undo ? ` or "${undo}"` : ""} => ${topic},`;
  });
  const undoes = all.flatMap(({ undo }) => (undo ? [`"${undo}"`] : []));
  const members = [
    [
      ...summary("What a request joins, watches or leaves; null for any other."),
      ...block(
        "public static string? Of(string op, JObject fields) => op switch",
        [...arms, "_ => null,"],
        ";",
      ),
    ],
    [`public static bool Ends(string op) => op is ${undoes.join(" or ")};`],
  ];
  return block("internal static class Topics", spaced(members));
}

/** Declares each class when a method or an event first needs it. */
class Sources {
  /** @type {Map<string, string[]>} */
  written = new Map();
  /** @type {Map<string, string[]>} */
  read = new Map();
  #schema;

  /** @param {Schema} schema */
  constructor(schema) {
    this.#schema = schema;
  }

  methods() {
    this.#typeOf(this.#schema.ops.hello?.reply ?? {}, "read");
    const methods = requestsOf(this.#schema).map(
      ([op, { description, changes, request, reply }]) => {
        const fields = this.#fields(request, "write", "");
        const requestClass = `${pascal(op)}Request`;
        let [parameter, json] = ["", "new JObject()"];
        if (fields.length > 0) {
          const described = { ...request, description: `The fields of \`${op}\`.` };
          this.#declareWritten(requestClass, described, USUAL_FIELDS[op]);
          [parameter, json] = fields.some(({ optional }) => !optional)
            ? [`${requestClass} request`, "request.ToJson()"]
            : [`${requestClass}? request = null`, "request?.ToJson() ?? new JObject()"];
        }
        const result = this.#resolve(reply).properties && this.#typeOf(reply, "read");
        const read = result ? result.read("reply") : "reply";
        return [
          ...summary(`\`${op}\`: ${description}`),
          `public Task${result ? `<${result.name}>` : ""} ${pascal(op)}Async(${parameter}) =>`,
          `    Call("${op}", ${json}, changes: ${changes}, reply => ${read});`,
        ];
      },
    );
    return block("public sealed partial class LobbyClient", spaced(methods));
  }

  eventHub() {
    const events = Object.entries(this.#schema.events).map(([ev, shape]) => {
      const twin = Object.entries(this.#schema.$defs).find(
        ([, { properties }]) => properties?.ev?.const === ev,
      );
      const type = twin ? this.#className(twin[0]) : `${pascal(ev)}Event`;
      this.#declareRead(type, shape);
      return { ev, type, description: shape.description ?? "" };
    });
    const raises = events.map(
      ({ ev, type }) => `case ${type} value: dispatcher.Raise(${pascal(ev)}, value); break;`,
    );
    const reads = events.map(({ ev, type }) => `"${ev}" => new ${type}(frame),`);
    const members = [
      ...events.map(({ ev, type, description }) => [
        ...summary(`\`${ev}\`: ${description}`),
        `public event Action<${type}>? ${pascal(ev)};`,
      ]),
      block(
        'internal static Received? Read(JObject frame) => (string?)frame["ev"] switch',
        [...reads, "_ => null,"],
        ";",
      ),
      block(
        "internal void Raise(Received received, Dispatcher dispatcher)",
        block("switch (received)", raises),
      ),
    ];
    return [
      ...summary("Every event of the protocol."),
      ...block("public sealed class LobbyEvents", spaced(members)),
    ];
  }

  /** Strings and not enums, so that a newer server's values still arrive. */
  constants() {
    return Object.entries(this.#schema.$defs)
      .filter(([, shape]) => constantsOf(shape).length > 0)
      .map(([name, shape]) => [
        ...summary(shape.description ?? "The known values of a field."),
        ...block(
          `public static class ${this.#className(name)}`,
          constantsOf(shape).flatMap(({ value, description }) => [
            ...summary(description),
            `public const string ${pascal(value)} = "${value}";`,
          ]),
        ),
      ]);
  }

  /**
   * @param {string} name
   * @param {Shape} shape
   */
  #declareRead(name, shape) {
    const fields = this.#fields(shape, "read", name);
    const assignments = fields.map(({ key, property, type, optional }) => {
      const value = optional
        ? `json.Field("${key}") is { } @${camel(key)} ? ${type.read(`@${camel(key)}`)} : default(${nullable(type, true)})`
        : type.read(`json["${key}"]!`);
      return `${property} = ${value};`;
    });
    const members = [
      block(`internal ${name}(JToken json) : base(json)`, assignments),
      ...fields.map(({ property, type, optional, docs }) => [
        ...docs,
        `public ${nullable(type, optional)} ${property} { get; }`,
      ]),
    ];
    this.read.set(name, [
      ...summary(shape.description),
      ...block(`public sealed class ${name} : Received`, spaced(members)),
    ]);
  }

  /**
   * @param {string} name
   * @param {Shape} shape
   * @param {string} [usualField] The field that a second constructor takes too.
   */
  #declareWritten(name, shape, usualField) {
    const fields = this.#fields(shape, "write", name);
    const constructor = (also = "") => {
      const given = fields.filter(({ key, optional }) => !optional || key === also);
      return block(
        `public ${name}(${given.map(({ key, type }) => `${type.name} @${camel(key)}`).join(", ")})`,
        given.map(({ key, property }) => `${property} = @${camel(key)};`),
      );
    };
    const writes = fields.map(({ key, property, type, optional }) =>
      optional
        ? `if (${property} is { } @${camel(key)}) json["${key}"] = ${type.write(`@${camel(key)}`)};`
        : `json["${key}"] = ${type.write(property)};`,
    );
    const members = [
      constructor(),
      ...(usualField ? [constructor(usualField)] : []),
      ...fields.map(({ property, type, optional, docs }) => [
        ...docs,
        `public ${type.name}${optional ? "?" : ""} ${property} { get; set; }`,
      ]),
      block("internal JObject ToJson()", ["var json = new JObject();", ...writes, "return json;"]),
    ];
    this.written.set(name, [
      ...summary(shape.description),
      ...block(`public sealed class ${name}`, spaced(members)),
    ]);
  }

  /**
   * @param {Shape} shape
   * @param {"read" | "write"} use
   * @param {string} owner
   */
  #fields({ properties = {}, required = [] }, use, owner) {
    return Object.entries(properties)
      .filter(([key]) => key !== "ev")
      .map(([key, field]) => {
        const plain = this.#typeOf(field, use);
        const sendsNull = use === "write" && required.includes(key) && plain.name === "JToken";
        const type = sendsNull ? JSON_OR_NULL : plain;
        const property = RENAMED.get(`${owner}.${pascal(key)}`) ?? pascal(key);
        const known = type.constants && `One of \`${type.constants}\`.`;
        const docs = summary([field.description, known].filter(Boolean).join(" "));
        return {
          key,
          property,
          type,
          docs,
          optional: !required.includes(key) || (use === "read" && allowsNull(field)),
        };
      });
  }

  /**
   * @param {Shape} shape
   * @param {"read" | "write"} use
   * @returns {Type}
   */
  #typeOf(shape, use) {
    const [choice, ...others] = shape.anyOf?.filter(({ type }) => type !== "null") ?? [];
    if (choice && others.length === 0) return this.#typeOf(choice, use);
    if (shape.$ref) {
      const [plain, target] = [this.#className(nameOf(shape.$ref)), this.#resolve(shape)];
      if (constantsOf(target).length > 0) return { ...cast("string"), constants: plain };
      if (!target.properties) return this.#typeOf(target, use);
      const name = use === "read" && SENT_AND_RECEIVED.has(plain) ? `Received${plain}` : plain;
      if (use === "read") this.#declareRead(name, target);
      else this.#declareWritten(name, target);
      return {
        name,
        read: (json) => `new ${name}(${json})`,
        write: (value) => `${value}.ToJson()`,
      };
    }
    const kind = [shape.type].flat().find((type) => type !== "null");
    const inner = kind === "array" ? shape.items : shape.additionalProperties;
    if (typeof inner === "object") {
      const plain = this.#typeOf(inner, use);
      const isScalar = [...SCALARS.values()].includes(plain.name);
      const item = isScalar && allowsNull(inner) ? cast(`${plain.name}?`) : plain;
      const [name, helper] =
        kind === "array"
          ? [`IReadOnlyList<${item.name}>`, "List"]
          : [`IReadOnlyDictionary<string, ${item.name}>`, "Map"];
      return {
        name,
        read: (json) => `Wire.Read${helper}(${json}, item => ${item.read("item")})`,
        write: (value) => `Wire.Write${helper}(${value}, item => ${item.write("item")})`,
      };
    }
    return cast(SCALARS.get(kind ?? "") ?? (kind === "object" ? "JObject" : "JToken"));
  }

  /** @param {Shape} shape */
  #resolve(shape) {
    return shape.$ref ? (this.#schema.$defs[nameOf(shape.$ref)] ?? {}) : shape;
  }

  /** @param {string} definition */
  #className(definition) {
    const isReply = Object.values(this.#schema.ops).some(
      ({ reply }) => reply.$ref === `#/$defs/${definition}`,
    );
    return RENAMED.get(definition) ?? (isReply ? `${definition}Reply` : definition);
  }
}

/**
 * @param {string} name
 * @returns {Type}
 */
function cast(name) {
  const read = (/** @type {string} */ json) => `(${name})${json}`;
  if (name === "string") return { name, read: (json) => `(${read(json)})!`, write: (v) => v };
  // A clone, so that the game may go on changing its own JSON while the request waits.
  return { name, read, write: (value) => (name.startsWith("J") ? `${value}.DeepClone()` : value) };
}

/**
 * A flag that the server leaves out is false.
 *
 * @param {Type} type
 * @param {boolean} optional
 */
function nullable({ name }, optional) {
  return optional && name !== "bool" ? `${name}?` : name;
}

/** @param {Shape} shape */
function allowsNull({ type, anyOf, $ref }) {
  if (anyOf) return anyOf.some((choice) => choice.type === "null");
  return type ? [type].flat().includes("null") : !$ref;
}

/**
 * Unity ignores an asset of a git package that has no .meta file. Each GUID is a hash of the path.
 *
 * @param {string[]} generated
 */
function metaFiles(generated) {
  const runtime = new URL("../csharp/Runtime", import.meta.url);
  const written = readdirSync(runtime, { recursive: true, encoding: "utf8" })
    .map((name) => `Runtime/${name.replaceAll(path.sep, "/")}`)
    .filter((name) => /\.(cs|asmdef)$/.test(name));
  const files = ["package.json", "README.md", ...written, ...generated];
  const folders = files.map((name) => path.posix.dirname(name)).filter((name) => name !== ".");
  return Object.fromEntries(
    [...files, ...folders].map((name) => {
      const guid = createHash("md5").update(`lobbyd/${name}`).digest("hex");
      const folder = folders.includes(name) ? "folderAsset: yes\n" : "";
      return [`${name}.meta`, `fileFormatVersion: 2\nguid: ${guid}\n${folder}`];
    }),
  );
}

/** @param {Iterable<string[]>} classes */
function file(classes) {
  const usings = ["System", "System.Collections.Generic", "System.Threading.Tasks"]
    .concat("Lobbyd.Internal", "Newtonsoft.Json.Linq")
    .map((name) => `using ${name};`);
  return [
    "// <auto-generated> From clients/schema.json, by `node clients/generate`. </auto-generated>",
    "#nullable enable",
    "#pragma warning disable CS1591",
    ...usings,
    "",
    ...block("namespace Lobbyd", spaced([...classes])),
    "",
  ].join("\n");
}

/**
 * @param {string} head
 * @param {string[]} lines
 */
function block(head, lines, end = "") {
  return [head, "{", ...lines.map((line) => line && `    ${line}`), `}${end}`];
}

/** @param {string[][]} groups */
function spaced(groups) {
  return groups.flatMap((lines) => ["", ...lines]).slice(1);
}

/** @param {string} [text] */
function summary(text) {
  if (!text) return [];
  const xml = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return [`/// <summary>${xml.replace(/\s+/g, " ").replace(/`(.+?)`/g, "<c>$1</c>")}</summary>`];
}

/** @param {string} name */
function camel(name) {
  return name.replace(/[._](.)/g, (_, letter) => letter.toUpperCase());
}

/** @param {string} name */
function pascal(name) {
  return camel(`_${name}`);
}
