/** @import { Connection, Guest } from "../client/connection.js" */
/** @import { Seat } from "../client/seat.js" */
import { find, onSubmit } from "./dom.js";

/** In sessionStorage, so that a reload is the same player and a new tab is another. */
const SAVED_GUEST = "lobbyd.guest";

const STATUS_TEXT = {
  closed: "",
  connecting: "Connecting…",
  online: "Connected",
  reconnecting: "Reconnecting…",
};

/**
 * The name form, and the header that shows who is connected.
 *
 * @param {Connection} connection
 * @param {Seat} seat
 */
export function mountLogin(connection, seat) {
  const form = find("login", HTMLFormElement);
  const name = find("login-name", HTMLInputElement);
  const refusal = find("login-refusal", HTMLElement);
  const status = find("status", HTMLElement);

  onSubmit(form, () => {
    refusal.textContent = "";
    connection.open({ name: name.value.trim() });
  });

  find("sign-out", HTMLButtonElement).onclick = async () => {
    // Without this the seat would stay taken for the grace time.
    if (seat.room && connection.status === "online") await seat.leave().catch(() => {});
    sessionStorage.removeItem(SAVED_GUEST);
    location.reload();
  };

  connection.welcomed.listen(({ user, session }) => {
    sessionStorage.setItem(SAVED_GUEST, JSON.stringify({ name: user.name, session }));
  });

  connection.refused.listen((reason) => {
    sessionStorage.removeItem(SAVED_GUEST);
    refusal.textContent = reason;
  });

  connection.changed.listen(() => {
    const { user } = connection;
    status.textContent = STATUS_TEXT[connection.status];
    status.className = `status ${connection.status}`;
    form.hidden = user !== null;
    find("app", HTMLElement).hidden = user === null;
    find("account", HTMLElement).hidden = user === null;
    find("account-name", HTMLElement).textContent = user?.name ?? "";
  });

  /** @type {Guest | null} */
  const saved = JSON.parse(sessionStorage.getItem(SAVED_GUEST) ?? "null");
  if (saved) {
    name.value = saved.name;
    connection.open(saved);
  }
}
