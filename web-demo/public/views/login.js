import { Client } from "../lobbyd.js";
import { ignoreRefusal } from "../state/refusals.js";
import { find, onSubmit } from "./dom.js";
import { invitedCode } from "./invitation-link.js";
import { asSentence } from "./toast.js";

/** In sessionStorage, so that a reload is the same player and a new tab is another. */
const SAVED_LOGIN = "lobbyd.login";
const SAVED_REFUSAL = "lobbyd.refusal";
const SLOW_AFTER_MS = 3000;
const LEAVE_WITHIN_MS = 2000;

const STATUS_TEXT = {
  closed: "",
  connecting: "Connecting…",
  online: "Connected",
  reconnecting: "Reconnecting…",
};

/**
 * The forms for a name and for a token, and the header that shows who is connected.
 *
 * @param {string} url
 * @param {(client: Client) => void} onAttempt Given each new client, which may yet be refused.
 */
export function mountLogin(url, onAttempt) {
  const name = find("login-name", HTMLInputElement);
  const token = find("login-token", HTMLInputElement);
  const refusal = find("login-refusal", HTMLElement);
  const status = find("status", HTMLElement);
  /** @type {Client | undefined} */
  let current;

  /** @param {{ guest?: string, token?: string, session?: string }} login */
  function logIn(login) {
    current?.close();
    refusal.textContent = "";
    const client = (current = new Client(url, login));
    client.on("state", () => render(client));
    render(client);
    onAttempt(client);
    setTimeout(() => {
      if (client.state === "connecting") refusal.textContent = "No answer yet. Still trying…";
    }, SLOW_AFTER_MS);
  }

  /** @param {Client} client */
  function render(client) {
    const { state, me, session, error } = client;
    status.textContent = STATUS_TEXT[state];
    status.className = state;
    if (state === "online" && me) {
      // A token is not kept: its session lasts as long as it does.
      const guest = me.id.startsWith("guest:") ? me.name : undefined;
      sessionStorage.setItem(SAVED_LOGIN, JSON.stringify({ guest, session }));
      token.value = "";
      find("account-name", HTMLElement).textContent = me.name;
      find("login", HTMLElement).hidden = true;
      find("app", HTMLElement).hidden = find("account", HTMLElement).hidden = false;
    } else if (error && me) {
      startAfresh(asSentence(error.message));
    } else if (error) {
      sessionStorage.removeItem(SAVED_LOGIN);
      refusal.textContent = asSentence(error.message);
    }
  }

  onSubmit(find("guest-form", HTMLFormElement), () => logIn({ guest: name.value.trim() }));
  onSubmit(find("token-form", HTMLFormElement), () => logIn({ token: token.value.trim() }));

  find("sign-out", HTMLButtonElement).onclick = async () => {
    // Without this the seat would stay taken for the grace time.
    if (current?.seat.room && current.state === "online") {
      setTimeout(startAfresh, LEAVE_WITHIN_MS);
      await current.room.leave().catch(ignoreRefusal);
    }
    startAfresh();
  };

  const showInvitation = () => (find("login-invited", HTMLElement).hidden = !invitedCode());
  addEventListener("hashchange", showInvitation);
  showInvitation();
  refusal.textContent = sessionStorage.getItem(SAVED_REFUSAL);
  sessionStorage.removeItem(SAVED_REFUSAL);
  const saved = JSON.parse(sessionStorage.getItem(SAVED_LOGIN) ?? "null");
  if (saved) {
    name.value = saved.guest ?? "";
    logIn(saved);
  }
}

/** A reload leaves nothing of one player on the page for the next. */
function startAfresh(refusal = "") {
  sessionStorage.removeItem(SAVED_LOGIN);
  sessionStorage.setItem(SAVED_REFUSAL, refusal);
  location.reload();
}
