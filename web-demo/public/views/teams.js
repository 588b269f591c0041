/** @import { Member, Room } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { drawAction, drawActions, drawTool } from "./controls.js";
import { find, icon } from "./dom.js";
import { asTitle } from "./format.js";
import { drawMember } from "./member.js";
import { redrawOn } from "./redraw.js";

/** A room of a hundred should not be a wall of empty seats. */
const MOST_VACANCIES = 4;

/**
 * The room's seats, team by team, with what the player may do to each.
 *
 * @param {Lobby} lobby
 */
export function mountTeams({ client, seat, careers }) {
  const parent = find("teams", HTMLElement);
  /** @type {ReturnType<typeof drawTeam>[]} */
  let columns = [];
  let drawnFor = "";

  /**
   * @param {Room} room
   * @param {Member} member
   */
  function toRow(room, member) {
    const isMe = member.id === seat.me?.id;
    const isHost = member.id === room.host;
    const waiting = room.state === "waiting";
    const character = Object(member.data).character;
    const manageable = waiting && !isMe && seat.isHost;
    return {
      key: member.id,
      user: { id: member.id, name: member.name },
      career: careers.of(member.id),
      character: typeof character === "string" ? character : asTitle(member.role ?? ""),
      tags: [isMe && "you", isHost && "host", !member.connected && "away"],
      ready: waiting && !isHost ? member.ready : null,
      manageable,
      movableTo: manageable ? nextTeamWithRoom(room, member) : undefined,
    };
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawSeat({ key: user, ready, manageable, movableTo: team, ...member }) {
    const { name } = member.user;
    const move = () => client.room.setMember({ user, team });
    return drawMember(
      member,
      manageable &&
        drawActions(
          team !== undefined && drawTool("swap", `Move ${name} to ${team}`, move),
          drawTool("crown", `Promote ${name}`, () => client.room.transfer({ user })),
          drawTool("close", `Kick ${name}`, () => client.room.kick({ user })),
        ),
      ready !== null && drawReadyMark(ready),
    );
  }

  /** @param {string | null} team */
  function drawTeam(team) {
    const list = el("ul", { "aria-label": team ? `Team ${team}` : "Members" });
    const count = el("span", { class: "note grow" });
    const join = drawAction(`Join ${team}`, () => client.room.setMember({ team }), {
      class: "small",
    });
    const element = el(
      "div",
      { class: "team" },
      team !== null && el("header", {}, el("h3", {}, team), count, join),
      list,
    );
    element.dataset.team = team ?? "";
    /** @param {ReturnType<typeof toRow> | { key: number, open: boolean }} row */
    const draw = (row) => ("open" in row ? drawVacancy(row.open) : drawSeat(row));
    return { team, element, count, join, rows: new Rows(list, draw) };
  }

  redrawOn([seat, careers.changed], () => {
    const { room, me } = seat;
    if (!room) return;
    const teams = teamsOf(room);
    if (drawnFor !== teams.join()) columns = [];
    if (columns.length === 0) {
      drawnFor = teams.join();
      columns = (teams.length > 0 ? teams : [null]).map(drawTeam);
      parent.replaceChildren(...columns.map(({ element }) => element));
    }
    const open = room.state === "waiting";
    for (const { team, count, join, rows } of columns) {
      const { members, free } = seatsOf(room, team);
      const vacancies = Array.from({ length: Math.min(free, MOST_VACANCIES) }, (_, key) => ({
        key,
        open,
      }));
      count.textContent = `${members.length}/${members.length + free}`;
      join.hidden = !open || free === 0 || me?.team === team;
      rows.show([...members.map((member) => toRow(room, member)), ...vacancies]);
    }
  });
}

/**
 * The server sorts the names, and players expect red on the left.
 *
 * @param {Room} room
 */
export function teamsOf({ teams }) {
  return Object.keys(teams ?? {}).sort((a, b) => Number(b === "red") - Number(a === "red"));
}

/**
 * @param {Room} room
 * @param {string | null} team
 */
function seatsOf(room, team) {
  const members = room.members.filter((member) => (member.team ?? null) === team);
  const size = team === null ? room.capacity : (room.teams?.[team] ?? 0);
  return { members, free: Math.max(0, size - members.length) };
}

/**
 * @param {Room} room
 * @param {Member} member
 */
function nextTeamWithRoom(room, member) {
  const teams = teamsOf(room);
  const own = teams.indexOf(member.team ?? "");
  const others = [...teams.slice(own + 1), ...teams.slice(0, own)];
  return others.find((team) => seatsOf(room, team).free > 0);
}

/** @param {boolean} ready */
function drawReadyMark(ready) {
  const title = ready ? "Ready" : "Not ready";
  const className = ready ? "mark ready" : "mark";
  return el("span", { class: className, title, role: "img", "aria-label": title }, icon("check"));
}

/** @param {boolean} open */
function drawVacancy(open) {
  const onclick = () => find("invite", HTMLElement).click();
  // The banner has the keyboard's way to the same dialog.
  const attributes = { onclick, disabled: !open, tabindex: -1 };
  const button = el("button", attributes, open && icon("plus"), "Open seat");
  return el("li", { class: "vacancy" }, button);
}
