/** @import { NewRoom, Room, RoomChange } from "../../protocol.js" */
/** @import { RoomList } from "../client/room-list.js" */
/** @import { Seat } from "../client/seat.js" */
import { find, onSubmit } from "./dom.js";
import { showError, toast } from "./toast.js";

const dialog = find("room-dialog", HTMLDialogElement);
const form = find("room-form", HTMLFormElement);
const name = find("room-form-name", HTMLInputElement);
const capacity = find("room-form-capacity", HTMLInputElement);
const map = find("room-form-map", HTMLSelectElement);
const minPlayers = find("room-form-min", HTMLInputElement);
const password = find("room-form-password", HTMLInputElement);
const clearPassword = find("room-form-clear", HTMLInputElement);
const isPrivate = find("room-form-private", HTMLInputElement);
const twoTeams = find("room-form-teams", HTMLInputElement);

/**
 * The dialog in which a player makes a room, and its host changes it.
 *
 * @param {RoomList} list
 * @param {Seat} seat
 */
export function mountRoomForm(list, seat) {
  /** @type {Room | null} The room as it was when the dialog opened. */
  let editing = null;

  find("new-room", HTMLElement).onclick = () => show((editing = null));
  find("edit-room", HTMLElement).onclick = () => show((editing = seat.room));
  find("room-form-cancel", HTMLElement).onclick = () => dialog.close();

  onSubmit(form, () => {
    dialog.close();
    const saved = editing ? seat.update(changesTo(editing)) : seat.create(newRoom(list.bucket));
    saved.catch((error) => {
      if (error.code === "conflict") toast("The room changed meanwhile, so nothing was saved.");
      else showError(error);
    });
  });
}

/** @param {Room | null} room */
function show(room) {
  form.reset();
  form.classList.toggle("editing", room !== null);
  find("room-form-title", HTMLElement).textContent = room ? "Room settings" : "New room";
  find("room-form-submit", HTMLElement).textContent = room ? "Save" : "Create";
  find("room-form-clear-row", HTMLElement).hidden = !room?.has_password;
  password.placeholder = room?.has_password ? "Unchanged" : "";
  // The teams' sizes add up to the capacity.
  capacity.disabled = Object.keys(room?.teams ?? {}).length > 0;
  if (room) {
    name.value = room.name;
    capacity.valueAsNumber = room.capacity;
    map.value = String(room.meta.map);
    isPrivate.checked = room.visibility === "private";
  }
  dialog.showModal();
}

/**
 * @param {string} bucket
 * @returns {NewRoom}
 */
function newRoom(bucket) {
  const seats = capacity.valueAsNumber;
  const red = Math.ceil(seats / 2);
  return {
    bucket,
    name: name.value.trim(),
    capacity: seats,
    meta: { map: map.value },
    visibility: isPrivate.checked ? "private" : "public",
    password: password.value || undefined,
    min_players: minPlayers.valueAsNumber,
    teams: twoTeams.checked ? { red, blue: seats - red } : undefined,
  };
}

/**
 * @param {Room} room
 * @returns {RoomChange}
 */
function changesTo(room) {
  return {
    if_version: room.version,
    name: name.value.trim(),
    capacity: capacity.disabled ? undefined : capacity.valueAsNumber,
    // New meta clears everybody's ready mark.
    meta: map.value === room.meta.map ? undefined : { ...room.meta, map: map.value },
    visibility: isPrivate.checked ? "private" : "public",
    password: clearPassword.checked ? "" : password.value || undefined,
  };
}
