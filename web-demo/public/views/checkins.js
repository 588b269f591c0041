/** @import { CheckinCalendar } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { describeAmounts, drawAmounts } from "./amounts.js";
import { drawClaim, drawDone } from "./claim.js";
import { find, icon } from "./dom.js";
import { asTitle, duration } from "./format.js";
import { redrawOn } from "./redraw.js";

const WEEKDAYS = ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"];
const monthFormat = new Intl.DateTimeFormat("en", {
  month: "long",
  year: "numeric",
  timeZone: "UTC",
});

/**
 * Each check-in: its month, the rewards of its streak, and today's claim.
 *
 * @param {Lobby} lobby
 */
export function mountCheckins({ client, rewards }) {
  const rows = new Rows(find("checkins", HTMLElement), drawRow, ({ checkin }) => checkin);

  /** @param {CheckinCalendar & { left: string }} calendar */
  function drawRow(calendar) {
    const { checkin, claimed, streak, reward, left } = calendar;
    const request = () => client.checkin.claim({ checkin });
    const next = claimed ? `In ${left}` : "Today";
    return el(
      "li",
      { class: "stack" },
      el(
        "div",
        { class: "bar" },
        el(
          "div",
          { class: "grow lines" },
          el(
            "strong",
            {},
            `${asTitle(checkin)}: ${streak} ${streak === 1 ? "day" : "days"} in a row`,
          ),
          el("p", { class: "note" }, `${next}: ${describeAmounts(reward)}`),
        ),
        claimed
          ? drawDone("Checked in")
          : drawClaim("Check in", { class: "primary" }, request, rewards.read.checkins),
      ),
      drawStreak(calendar),
      drawMonth(calendar),
    );
  }

  redrawOn([rewards.changed], () =>
    rows.show(rewards.checkins.map((one) => ({ ...one, left: duration(one.ends - Date.now()) }))),
  );
}

/** @param {CheckinCalendar} calendar */
function drawStreak({ rewards, streak, claimed }) {
  const today = (claimed ? streak - 1 : streak) % rewards.length;
  const days = rewards.map((reward, day) =>
    el(
      "li",
      {
        class: (day < today || (day === today && claimed)) && "claimed",
        "aria-current": day === today && "step",
      },
      el("span", { class: "note" }, `Day ${day + 1}`),
      drawAmounts(reward),
    ),
  );
  return el("ol", { class: "streak", "aria-label": "Rewards of the streak" }, ...days);
}

/** @param {CheckinCalendar} calendar */
function drawMonth({ month, days, first_weekday, claimed_days, today }) {
  /** @param {number} day Outside the month, the cell is blank. */
  function drawDay(day) {
    if (day < 1 || day > days) return el("td");
    const isToday = today === `${month}-${String(day).padStart(2, "0")}`;
    const claimed = claimed_days.includes(day);
    return el(
      "td",
      {
        class: claimed && "claimed",
        "aria-current": isToday && "date",
        "aria-label": claimed && `${day}, checked in`,
      },
      String(day),
      claimed && icon("check"),
    );
  }
  const weeks = [];
  for (let monday = 2 - first_weekday; monday <= days; monday += WEEKDAYS.length) {
    weeks.push(el("tr", {}, ...WEEKDAYS.map((_, weekday) => drawDay(monday + weekday))));
  }
  return el(
    "table",
    { class: "month" },
    el("caption", { class: "eyebrow" }, monthFormat.format(new Date(month))),
    el("thead", {}, el("tr", {}, ...WEEKDAYS.map((name) => el("th", { scope: "col" }, name)))),
    el("tbody", {}, ...weeks),
  );
}
