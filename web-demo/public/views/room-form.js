/** @import { Fields, Room } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { onSubmit } from "../shared/presses.js";
import { MAPS, settingsOf, twoTeams } from "../state/game.js";
import { company } from "../state/own-party.js";
import { isRefusal } from "../state/refusals.js";
import { GAME } from "../state/rules.js";
import { find } from "./dom.js";
import { drawArt } from "./map-art.js";
import { explain, toast } from "./toast.js";

const MOST_ATTEMPTS = 5;

const dialog = find("room-dialog", HTMLDialogElement);
const form = find("room-form", HTMLFormElement);
const name = find("room-form-name", HTMLInputElement);
const capacity = find("room-form-capacity", HTMLInputElement);
const spectators = find("room-form-spectators", HTMLInputElement);
const maps = MAPS.map((value, index) =>
  el("input", { type: "radio", name: "map", value, checked: index === 0 }),
);
const minPlayers = find("room-form-min", HTMLInputElement);
const password = find("room-form-password", HTMLInputElement);
const clearPassword = find("room-form-clear", HTMLInputElement);
const isPrivate = find("room-form-private", HTMLInputElement);
const lateJoin = find("room-form-late", HTMLInputElement);
const inTeams = find("room-form-teams", HTMLInputElement);
const guildOnly = find("room-form-guild", HTMLInputElement);
const atPin = find("room-form-pin", HTMLInputElement);
const submit = find("room-form-submit", HTMLButtonElement);
const refusal = find("room-form-refusal", HTMLElement);

const chosenMap = () => maps.find(({ checked }) => checked)?.value;

/**
 * The dialog in which a player makes a room, and its host changes it.
 *
 * @param {Lobby} lobby
 */
export function mountRoomForm({ client, browser, seat, nearby }) {
  /** @type {Room | null} The room as it was when the dialog opened. */
  let editing = null;

  find("room-form-maps", HTMLElement).append(
    ...maps.map((map) => el("label", {}, map, drawArt(map.value), map.value)),
  );
  find("new-room", HTMLElement).onclick = () => showNew(false);
  find("guild-room", HTMLElement).onclick = () => showNew(true);
  find("edit-room", HTMLElement).onclick = () => show((editing = seat.room));
  find("room-form-cancel", HTMLElement).onclick = () => dialog.close();

  /** @param {boolean} forGuild */
  function showNew(forGuild) {
    find("room-form-guild-row", HTMLElement).hidden = client.myGuild === null;
    find("room-form-pin-row", HTMLElement).hidden = nearby.pin === null;
    // If the player is kicked meanwhile, the server refuses the room, which must not be public instead.
    guildOnly.value = client.myGuild ?? "";
    show((editing = null));
    guildOnly.checked = forGuild;
  }

  function create() {
    const location = (atPin.checked && nearby.location) || undefined;
    return client.room.create({ ...newRoom(browser.list.bucket), location, ...company(client) });
  }

  /** @param {Room} opened */
  async function save(opened) {
    for (let attempt = 1; ; attempt++) {
      const changes = changesTo(opened, seat.room ?? opened);
      if (Object.values(changes).every((value) => value === undefined)) return;
      try {
        return await client.room.update({ room: opened.id, ...changes });
      } catch (error) {
        if (!isRefusal(error, "conflict") || !changes.meta || attempt === MOST_ATTEMPTS)
          throw error;
        await client.room.get();
        if (seat.room?.version === changes.if_version) throw error;
      }
    }
  }

  onSubmit(form, async () => {
    try {
      await (editing ? save(editing) : create());
      dialog.close();
    } catch (error) {
      if (dialog.open) refusal.textContent = explain(error);
      else toast(explain(error));
    }
  });
}

/** @param {Room | null} room */
function show(room) {
  form.reset();
  refusal.textContent = "";
  form.classList.toggle("editing", room !== null);
  find("room-form-title", HTMLElement).textContent = room ? "Room settings" : "New room";
  submit.textContent = room ? "Save" : "Create";
  find("room-form-clear-row", HTMLElement).hidden = !room?.has_password;
  password.placeholder = room?.has_password ? "Unchanged" : "";
  // The teams' sizes add up to the capacity.
  capacity.disabled = Object.keys(room?.teams ?? {}).length > 0;
  if (room) {
    name.value = room.name;
    capacity.valueAsNumber = room.capacity;
    for (const map of maps) map.checked = map.value === settingsOf(room).map;
    spectators.valueAsNumber = room.spectator_seats;
    lateJoin.checked = room.late_join;
    isPrivate.checked = room.visibility === "private";
  }
  dialog.showModal();
}

/**
 * @param {string} bucket
 * @returns {Fields<"room.create">}
 */
function newRoom(bucket) {
  const seats = capacity.valueAsNumber;
  return {
    bucket,
    name: name.value.trim(),
    capacity: seats,
    spectators: spectators.valueAsNumber,
    late_join: lateJoin.checked,
    meta: { game: GAME, map: chosenMap() },
    visibility: isPrivate.checked ? "private" : "public",
    password: password.value || undefined,
    guild: guildOnly.checked ? guildOnly.value : undefined,
    min_players: minPlayers.valueAsNumber,
    teams: inTeams.checked && seats > 1 ? twoTeams(seats) : undefined,
  };
}

/**
 * Only what the host changed in the form, so that a change made elsewhere meanwhile stays.
 *
 * @param {Room} opened The room as the form first showed it.
 * @param {Room} latest
 * @returns {Fields<"room.update">}
 */
function changesTo(opened, latest) {
  const map = chosenMap();
  const visibility = isPrivate.checked ? "private" : "public";
  return {
    name: name.value === opened.name ? undefined : name.value.trim(),
    capacity: capacity.valueAsNumber === opened.capacity ? undefined : capacity.valueAsNumber,
    spectators:
      spectators.valueAsNumber === opened.spectator_seats ? undefined : spectators.valueAsNumber,
    late_join: lateJoin.checked === opened.late_join ? undefined : lateJoin.checked,
    visibility: visibility === opened.visibility ? undefined : visibility,
    password: clearPassword.checked ? "" : password.value || undefined,
    // Meta is replaced whole, so its other keys must be the latest.
    ...(map &&
      map !== settingsOf(opened).map && {
        meta: { ...latest.meta, map },
        if_version: latest.version,
      }),
  };
}
