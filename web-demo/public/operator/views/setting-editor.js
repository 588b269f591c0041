// The dialog that adds or replaces one entry of the settings.
/** @import { Api } from "../api.js" */
/** @import { Entry, Setting, SettingsTable } from "./setting-tables.js" */
import { el } from "../../shared/dom.js";
import { ApiError, asApiError, path } from "../api.js";
import { ask } from "../parts/ask.js";
import { field } from "../parts/form.js";
import { code } from "../parts/labels.js";
import { readItemNames } from "./catalog.js";
import { entryName } from "./setting-tables.js";

const PLAIN = { autocapitalize: "off", spellcheck: "false" };

/**
 * @param {Api} api
 * @param {SettingsTable} table
 * @param {Setting} [setting] Without one, the dialog asks for a name.
 */
export async function editSetting(api, table, setting) {
  const write = api.writer();
  const name = el("input", { required: true, maxlength: 128, value: setting?.name, ...PLAIN });
  const hint = table.name === "buckets" ? "A bucket’s name, in which * stands for any text." : "";
  const start = (setting && lastValue(setting)) ?? table.example(await anItem(api));
  const editor = table.name === "words" ? wordsEditor(start) : jsonEditor(start);
  /** The name that Save may replace without another warning. */
  let checked = "";

  /** @param {string} wanted */
  async function warnOnceIfUnseen(wanted) {
    if (checked === wanted) return;
    /** @type {{ settings: Setting[] }} */
    const { settings } = await api.get("/settings", { table: table.name, name: wanted });
    const [now] = settings;
    checked = wanted;
    if (!now || (setting && now.change?.version === setting.change?.version)) return;
    const cause = setting ? "has changed since you opened it" : "exists already";
    throw new ApiError("conflict", `${wanted} ${cause}. Save again to replace it.`);
  }

  await ask({
    title: setting ? ["Edit ", entryName(setting)] : ["Add to ", code(table.name)],
    effect: "It is in force on every node within 2 s, and beats the file until you delete it.",
    body: [!setting && field("Name", name, hint), ...editor.fields],
    verb: "Save",
    async act() {
      const [wanted, entry] = [name.value.trim(), editor.read()];
      const route = path`/settings/${table.name}/${wanted}`;
      await warnOnceIfUnseen(wanted);
      await write("PUT", route, entry);
    },
    done: ["Saved"],
  });
}

/** @param {Setting} setting A refused change is there to be mended, and a disabled entry to return. */
const lastValue = ({ change, value, file }) => change?.value ?? value ?? change?.previous ?? file;

/** @param {Api} api */
async function anItem(api) {
  const items = await readItemNames(api).catch((error) => asApiError(error) && []);
  return items[0] ?? "gold";
}

/** @param {Entry} start */
function jsonEditor(start) {
  const json = JSON.stringify(start, null, 2);
  const text = el("textarea", { class: "setting", required: true, rows: 12, ...PLAIN }, json);
  const hint = "The keys of the settings file. One that you leave out gets its default.";
  return {
    fields: [field("Entry, as JSON", text, hint)],
    /** @returns {Entry} */
    read() {
      let entry;
      try {
        entry = JSON.parse(text.value);
      } catch (error) {
        throw new ApiError("bad_request", `this is not JSON. ${Object(error).message}`);
      }
      if (entry instanceof Object && !Array.isArray(entry)) return entry;
      throw new ApiError("bad_request", "an entry is an object, between { and }.");
    },
  };
}

/** @param {Entry} start */
function wordsEditor(start) {
  /** @param {unknown} words In the file, a list can also be one text with commas. */
  const box = (words) => {
    const lines = Array.isArray(words) ? words : String(words ?? "").split(/ *, */);
    const attributes = { class: "setting", rows: 6, dir: "auto", ...PLAIN };
    return el("textarea", attributes, lines.join("\n"));
  };
  /** @param {HTMLTextAreaElement} text */
  const lines = (text) => text.value.split("\n").flatMap((line) => line.trim() || []);
  const [deny, allow] = [box(start.deny), box(start.allow)];
  return {
    fields: [
      field("Denied", deny, "One word or phrase a line."),
      field("Allowed", allow, "One a line. These pass although they hold a denied word."),
    ],
    read: () => ({ deny: lines(deny), allow: lines(allow) }),
  };
}
