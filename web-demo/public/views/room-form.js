/** @import { RoomList } from "../client/room-list.js" */
/** @import { Seat } from "../client/seat.js" */
import { find, onSubmit } from "./dom.js";
import { showError } from "./toast.js";

/**
 * The dialog in which a player makes a room, and its host changes it.
 *
 * @param {RoomList} list
 * @param {Seat} seat
 */
export function mountRoomForm(list, seat) {
  const dialog = find("room-dialog", HTMLDialogElement);
  const form = find("room-form", HTMLFormElement);
  const title = find("room-form-title", HTMLElement);
  const submit = find("room-form-submit", HTMLButtonElement);
  const name = find("room-form-name", HTMLInputElement);
  const capacity = find("room-form-capacity", HTMLInputElement);
  const map = find("room-form-map", HTMLSelectElement);
  /** @type {() => Promise<void>} */
  let save;

  const settings = () => ({
    name: name.value.trim(),
    capacity: capacity.valueAsNumber,
    meta: { map: map.value },
  });

  find("new-room", HTMLButtonElement).onclick = () => {
    form.reset();
    title.textContent = "New room";
    submit.textContent = "Create";
    save = () => seat.create({ bucket: list.bucket, ...settings() });
    dialog.showModal();
  };

  find("edit-room", HTMLButtonElement).onclick = () => {
    const { room } = seat;
    if (!room) return;
    form.reset();
    title.textContent = "Room settings";
    submit.textContent = "Save";
    name.value = room.name;
    capacity.valueAsNumber = room.capacity;
    map.value = String(room.meta.map);
    save = () => seat.update(settings());
    dialog.showModal();
  };

  find("room-form-cancel", HTMLButtonElement).onclick = () => dialog.close();
  onSubmit(form, () => {
    dialog.close();
    save().catch(showError);
  });
}
