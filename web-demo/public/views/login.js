/** @import { Connection, Login } from "../client/connection.js" */
/** @import { Seat } from "../client/seat.js" */
import { find, onSubmit } from "./dom.js";
import { asSentence } from "./toast.js";

/** In sessionStorage, so that a reload is the same player and a new tab is another. */
const SAVED_LOGIN = "lobbyd.login";

const STATUS_TEXT = {
  closed: "",
  connecting: "Connecting…",
  online: "Connected",
  reconnecting: "Reconnecting…",
};

/**
 * The forms for a name and for a token, and the header that shows who is connected.
 *
 * @param {Connection} connection
 * @param {Seat} seat
 */
export function mountLogin(connection, seat) {
  const panel = find("login", HTMLElement);
  const name = find("login-name", HTMLInputElement);
  const token = find("login-token", HTMLInputElement);
  const refusal = find("login-refusal", HTMLElement);
  const status = find("status", HTMLElement);

  /** @param {Login} login */
  function logIn(login) {
    refusal.textContent = "";
    connection.open(login);
  }

  onSubmit(find("guest-form", HTMLFormElement), () => logIn({ guest: name.value.trim() }));
  onSubmit(find("token-form", HTMLFormElement), () => logIn({ token: token.value.trim() }));

  find("sign-out", HTMLButtonElement).onclick = async () => {
    // Without this the seat would stay taken for the grace time.
    if (seat.room && connection.status === "online") await seat.leave().catch(() => {});
    sessionStorage.removeItem(SAVED_LOGIN);
    location.reload();
  };

  connection.welcomed.listen(({ user, session }) => {
    // A token is not kept: its session lasts as long as it does.
    const guest = user.id.startsWith("guest:") ? user.name : undefined;
    sessionStorage.setItem(SAVED_LOGIN, JSON.stringify({ guest, session }));
    token.value = "";
  });

  connection.refused.listen((reason) => {
    sessionStorage.removeItem(SAVED_LOGIN);
    refusal.textContent = asSentence(reason);
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  });

  connection.changed.listen(() => {
    const { user } = connection;
    status.textContent = STATUS_TEXT[connection.status];
    status.className = `status ${connection.status}`;
    panel.hidden = user !== null;
    find("app", HTMLElement).hidden = user === null;
    find("account", HTMLElement).hidden = user === null;
    find("account-name", HTMLElement).textContent = user?.name ?? "";
  });

  /** @type {Login | null} */
  const saved = JSON.parse(sessionStorage.getItem(SAVED_LOGIN) ?? "null");
  if (saved) {
    name.value = saved.guest ?? "";
    connection.open(saved);
  }
}
