/** @import { Api } from "./api.js" */
/** @import { Caller, Census, Scope, View } from "./types.js" */
import { asApiError } from "./api.js";
import { Meter } from "./meter.js";
import { button, el, setText } from "../shared/dom.js";
import { icon } from "./parts/icons.js";
import { aside, code, updateRelativeTimes } from "./parts/labels.js";
import { activityView } from "./views/activity.js";
import { auditView } from "./views/audit.js";
import { boardsView } from "./views/boards.js";
import { viewWithItems } from "./views/catalog.js";
import { codesView } from "./views/codes.js";
import { economyView } from "./views/economy.js";
import { guildsView } from "./views/guilds.js";
import { logView } from "./views/log.js";
import { mailView } from "./views/mail.js";
import { matchesView } from "./views/matches.js";
import { noticeView } from "./views/notice.js";
import { overview } from "./views/overview.js";
import { placesView } from "./views/places.js";
import { playersView } from "./views/players.js";
import { reportsView } from "./views/reports.js";
import { roomsView } from "./views/rooms.js";
import { sanctionsView } from "./views/sanctions.js";
import { settingsView } from "./views/settings.js";
import { webhooksView } from "./views/webhooks.js";

const CENSUS_MS = 1000;
const VIEW_MS = 3000;
const BADGES_MS = 15_000;
/** `#view/subject?query`, as `hashOf` writes it. */
const ROUTE = /^#(\w*)(?:\/([^?]*))?(?:\?(.*))?$/;

/**
 * The page behind the key: navigation, the server's health, and one view at a time.
 *
 * @param {Api} api
 * @param {Caller} caller
 * @param {AbortSignal} signal Ends its polling.
 * @param {() => void} signOut
 */
export function shell(api, caller, signal, signOut) {
  const meter = new Meter();
  const plots = overview(api, meter);
  const badges = { reports: el("span", { class: "badge" }), hooks: el("span", { class: "badge" }) };
  const reports = reportsView(api, (count) => setText(badges.reports, count));
  const webhooks = webhooksView(api, (count) => setText(badges.hooks, count));
  const home = section("overview", "Overview", plots);
  const sections = [
    home,
    section("activity", "Activity", activityView(api)),
    section("rooms", "Rooms", roomsView(api)),
    section("matches", "Matches", matchesView(api)),
    section("players", "Players", playersView(api)),
    section("guilds", "Guilds", guildsView(api)),
    section("boards", "Boards", boardsView(api)),
    section("places", "Places", placesView(api)),
    section("economy", "Economy", viewWithItems(api, "economy", economyView)),
    section("codes", "Codes", viewWithItems(api, "codes", codesView), { scope: "grant" }),
    section("mail", "Mail", viewWithItems(api, "mail", mailView)),
    section("reports", "Reports", reports, { badge: badges.reports }),
    section("sanctions", "Sanctions", sanctionsView(api)),
    section("log", "Log", logView(api)),
    section("audit", "Audit", auditView(api)),
    section("settings", "Settings", settingsView(api)),
    section("webhooks", "Webhooks", webhooks, { badge: badges.hooks }),
    section("notice", "Notice", noticeView(api), { scope: "moderate" }),
  ].filter(({ scope }) => caller.scopes.includes(scope));
  let current = home;

  const heading = el("h1", { tabindex: -1 });
  const stage = el("div", { class: "stage" });
  const health = healthSigns();

  /** @returns {HTMLElement} Where the reader should go on from. */
  function route() {
    const [, name, subject = "", query] = location.hash.match(ROUTE) ?? [];
    current = sections.find((each) => each.name === name) ?? home;
    for (const { link } of sections) link.ariaCurrent = link === current.link ? "page" : null;
    heading.textContent = current.title;
    document.title = `${current.title} · lobbyd operator`;
    const start = current.view.open?.(decode(subject), new URLSearchParams(query));
    if (stage.firstChild !== current.view.root) stage.replaceChildren(current.view.root);
    return start ?? heading;
  }

  async function takeCensus() {
    try {
      meter.record(/** @type {Census} */ (await api.get("/nodes")), Date.now());
      health.show(null);
    } catch (error) {
      meter.miss(Date.now());
      health.show(asApiError(error));
    }
    plots.draw();
    updateRelativeTimes(stage);
  }

  const navigate = () => {
    route().focus();
    current.view.refresh?.();
  };
  addEventListener("hashchange", navigate, { signal });
  route();
  every(CENSUS_MS, signal, takeCensus);
  every(VIEW_MS, signal, async () => document.hidden || current.view.refresh?.());
  every(BADGES_MS, signal, () => Promise.all([reports.count(), webhooks.refresh()]));

  const logo = el("img", { src: "icon.svg", alt: "", width: 28, height: 28 });
  return el(
    "div",
    { class: "shell" },
    el(
      "header",
      { class: "sidebar" },
      el("p", { class: "brand" }, logo, el("b", {}, "lobbyd"), "operator"),
      el("nav", { "aria-label": "Sections" }, ...sections.map(({ link }) => link)),
      el(
        "div",
        { class: "caller" },
        "Signed in as ",
        code(caller.name),
        aside(caller.scopes.join(", ")),
      ),
      button([icon("leave"), "Sign out"], signOut, { class: "sign-out" }),
    ),
    el("main", {}, el("div", { class: "headline" }, heading, health.pill), health.banner, stage),
  );
}

/**
 * @param {Parameters<typeof icon>[0]} name
 * @param {string} title
 * @param {View} view
 * @param {{ scope?: Scope, badge?: HTMLElement }} options Only callers with `scope` get the view.
 *   For a single button, see `needs`.
 */
function section(name, title, view, { scope = "read", badge } = {}) {
  return {
    name,
    title,
    view,
    scope,
    link: el("a", { href: `#${name}` }, icon(name), title, badge),
  };
}

function healthSigns() {
  const pill = el("span", { class: "tag dotted" }, "Connecting");
  const banner = el("p", { class: "banner", role: "alert" });
  /** @param {import("./api.js").ApiError | null} error */
  const show = (error) => {
    pill.className = `tag dotted ${error ? "warn" : "good"}`;
    setText(pill, error ? "Not live" : "Live");
    const sockets = error?.code === "unavailable" ? " Players stay connected, but cannot act." : "";
    const advice = "What you see may be out of date. The page catches up by itself.";
    setText(banner, error ? `${error.message}${sockets} ${advice}` : "");
  };
  return { pill, banner, show };
}

/**
 * Runs a task now and then again, never twice at once.
 *
 * @param {number} intervalMs
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} task
 */
async function every(intervalMs, signal, task) {
  while (!signal.aborted) {
    const interval = new Promise((resolve) => setTimeout(resolve, intervalMs));
    await Promise.all([task().catch(reportError), interval]);
  }
}

/** @param {string} text From the address bar, where anything can be typed. */
function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
