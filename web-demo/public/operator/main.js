/** @import { Caller } from "./types.js" */
import { keepFocus } from "../shared/focus.js";
import { guardPresses } from "../shared/presses.js";
import { Api, asApiError } from "./api.js";
import { showWhatIsAllowed } from "./parts/scopes.js";
import { shell } from "./shell.js";
import { signInForm } from "./sign-in.js";

const STORED_KEY = "lobbyd.operator.key";
const WRONG_KEY = "That is not this server’s API key.";
const REFUSED = "The server no longer accepts the key. It may have been rotated.";
const EXPIRED = "Your token has expired. Get a new one, and sign in again.";
const page = /** @type {HTMLElement} */ (document.getElementById("page"));

/** Null where the browser forbids storage; the key then lasts until a reload. */
const tabStorage = (() => {
  try {
    return sessionStorage;
  } catch {
    return null;
  }
})();

/**
 * @param {string} key An API key, or an operator's token.
 * @returns {Promise<string | null>} Why it does not open the page.
 */
async function tryKey(key) {
  // `fetch` would throw on such a header.
  if (!/^[ -~]+$/.test(key)) return WRONG_KEY;
  /** @type {Caller} */
  let caller;
  try {
    caller = await new Api(key).get("/caller");
  } catch (error) {
    const { code, message, reason } = asApiError(error);
    if (code !== "unauthorized") return message;
    tabStorage?.removeItem(STORED_KEY);
    if (reason === "credentials_expired") return EXPIRED;
    return message.startsWith("token:") ? `Refused: ${message}` : WRONG_KEY;
  }
  if (!caller.scopes.includes("read"))
    return `This page needs the scope read, which ${caller.name} lacks.`;
  tabStorage?.setItem(STORED_KEY, key);
  enter(key, caller);
  return null;
}

/** @param {string} key */
async function signIn(key) {
  const refusal = await tryKey(key);
  if (!refusal) page.querySelector("h1")?.focus();
  return refusal;
}

/**
 * @param {string} key
 * @param {Caller} caller
 */
function enter(key, caller) {
  const api = new Api(key);
  const visit = new AbortController();
  /** @param {string} [reason] */
  const leave = (reason) => {
    if (visit.signal.aborted) return;
    visit.abort();
    tabStorage?.removeItem(STORED_KEY);
    askForKey(reason);
  };
  api.onKeyRefused = (reason) => leave(reason === "credentials_expired" ? EXPIRED : REFUSED);
  showWhatIsAllowed(caller.scopes);
  page.replaceChildren(shell(api, caller, visit.signal, () => leave()));
}

/** @param {string} [reason] */
function askForKey(reason) {
  document.title = "lobbyd operator";
  document.querySelector("dialog")?.close();
  page.replaceChildren(signInForm(signIn, reason));
  page.querySelector("input")?.focus();
}

guardPresses();
keepFocus();
const storedKey = tabStorage?.getItem(STORED_KEY);
if (storedKey) tryKey(storedKey).then((refusal) => refusal && askForKey(refusal));
else askForKey();
