/** @import { Options, User } from "../lobbyd.js" */
/** @import { Guest, Login } from "../state/logins.js" */
import { Client } from "../lobbyd.js";
import { el } from "../shared/dom.js";
import { onSubmit } from "../shared/presses.js";
import { Rows } from "../shared/rows.js";
import { devToken, hasDevAccounts } from "../state/dev-accounts.js";
import { suggestName } from "../state/game.js";
import { isGuest, Logins } from "../state/logins.js";
import { action, drawAction, drawTool } from "./controls.js";
import { find, words } from "./dom.js";
import { invitedCode } from "./invitation-link.js";
import { drawAvatar } from "./player.js";
import { redrawOn } from "./redraw.js";
import { askToForget, askToSignOut } from "./sign-out.js";
import { explain, toast } from "./toast.js";

const SLOW_AFTER_MS = 3000;
/** In sessionStorage, from a link until the reload that follows it. */
const JUST_LINKED = "lobbyd.linked";
/** Any other refusal, such as a ban, may pass. */
const SESSION_IS_GONE = ["credentials_expired", "invalid_credentials", "revoked"];

const STATUS_TEXT = {
  closed: "",
  connecting: "Connecting…",
  online: "Connected",
  reconnecting: "Reconnecting…",
};

/**
 * The browser's guests, the forms for a name and for a token, and the connection's state.
 *
 * @param {string} url
 * @param {(client: Client) => void} onAttempt Given each new client, which may yet be refused.
 */
export function mountLogin(url, onAttempt) {
  const name = find("login-name", HTMLInputElement);
  const token = find("login-token", HTMLInputElement);
  const refusal = find("login-refusal", HTMLElement);
  const status = find("status", HTMLElement);
  const logins = new Logins();
  /** @type {Client | undefined} */
  let current;

  /**
   * @param {Options} credentials
   * @param {Login} [saved] Whose session that is.
   */
  function logIn(credentials, saved) {
    current?.close();
    refusal.textContent = "";
    const client = (current = new Client(url, { ...credentials, replaceGuest: false }));
    client.on("state", () => render(client, saved));
    client.on("userChanged", (account) => finishLink(client, account));
    render(client, saved);
    onAttempt(client);
    setTimeout(() => {
      if (client.state === "connecting") tell("No answer yet. Still trying…");
    }, SLOW_AFTER_MS);
  }

  /**
   * Only a link changes the user, since this page replaces no guest by itself.
   *
   * @param {Client} client
   * @param {User} account
   */
  function finishLink({ session }, account) {
    const guest = logins.ofTab;
    if (guest && session) logins.link(guest, { ...account, session });
    sessionStorage.setItem(JUST_LINKED, "true");
    location.reload();
  }

  /** @param {Node | string} news */
  function tell(news) {
    refusal.replaceChildren(news);
    // On a phone it is below the first screen.
    refusal.scrollIntoView({ block: "nearest" });
  }

  /** @param {Login} saved */
  function resume(saved) {
    logIn({ session: saved.session }, saved);
  }

  /**
   * @param {Client} client
   * @param {Login | undefined} saved
   */
  function render({ state, me, session, error }, saved) {
    status.textContent = STATUS_TEXT[state];
    status.className = state;
    if (state === "online" && me && session) {
      const isFirst = !find("login", HTMLElement).hidden;
      if (isFirst && !saved && isGuest(me)) logins.replaceLost(me);
      logins.save({ id: me.id, name: me.name, session });
      token.value = "";
      find("login", HTMLElement).hidden = true;
      find("app", HTMLElement).hidden = find("account", HTMLElement).hidden = false;
    } else if (error && me) {
      // This clears the page of the player, and the answer to its next `hello` says what happened.
      location.reload();
    } else if (saved && SESSION_IS_GONE.includes(error?.reason ?? "")) {
      tellOfLoss(saved);
    } else if (error) {
      tell(explain(error));
    }
  }

  /** @param {Login} lost */
  function tellOfLoss(lost) {
    logins.markLost(lost);
    if (!isGuest(lost)) return tell("Your session has ended. Sign in again.");
    const rest = ", so their friends, whispers and scores are gone. You can enter as a new guest.";
    const who = words("", lost.name);
    name.value ||= lost.name;
    name.focus();
    tell(el("span", {}, "The server no longer knows the guest ", who, rest));
    // Another tab may have linked this guest, and then nothing is lost.
    const retract = () => {
      const isKept = logins.guests.some(({ id }) => id === lost.id);
      if (who.isConnected && !isKept) refusal.textContent = "";
    };
    logins.changed.listen(retract);
    retract();
  }

  name.placeholder = suggestName();
  onSubmit(find("guest-form", HTMLFormElement), () =>
    logIn({ guest: name.value.trim() || name.placeholder }),
  );
  onSubmit(find("token-form", HTMLFormElement), () => logIn({ token: token.value.trim() }));
  mountDevAccounts((jwt) => logIn({ token: jwt }), tell);
  mountGuests(logins, resume);
  if (sessionStorage.getItem(JUST_LINKED)) toast("You are signed in to your account.");
  sessionStorage.removeItem(JUST_LINKED);

  find("sign-out", HTMLElement).onclick = action(() => current && askToSignOut(current, logins));
  logins.signedOutElsewhere.listen((user) => {
    if (user !== logins.ofTab?.id) return;
    current?.close();
    logins.leaveTab();
    location.reload();
  });

  const showInvitation = () => (find("login-invited", HTMLElement).hidden = !invitedCode());
  addEventListener("hashchange", showInvitation);
  showInvitation();
  logins.toResume().then((saved) => saved && !current && resume(saved));
}

/**
 * @param {(token: string) => void} logIn
 * @param {(refusal: string) => void} tell
 */
function mountDevAccounts(logIn, tell) {
  const form = find("account-form", HTMLFormElement);
  const name = find("login-account", HTMLInputElement);
  const details = find("sign-in", HTMLDetailsElement);
  const showForm = async () => (form.hidden = !(await hasDevAccounts()));
  details.ontoggle = showForm;
  // It can be opened while the scripts are still loading.
  if (details.open) showForm();
  onSubmit(form, () => devToken(name.value).then(logIn, (error) => tell(explain(error))));
}

/**
 * @param {Logins} logins
 * @param {(guest: Guest) => void} resume
 */
function mountGuests(logins, resume) {
  const list = find("guests", HTMLElement);
  const rows = new Rows(list, drawRow, ({ id }) => id);

  /** @param {Guest} guest */
  function drawRow(guest) {
    const button = drawAction("", () => resume(guest), { class: "grow" });
    const verb = guest.state === "lost" ? "Try again as " : "Continue as ";
    button.append(drawAvatar(guest), verb, words("name", guest.name));
    const forget = drawTool("close", `Forget ${guest.name}`, () => askToForget(guest, logins));
    return el("li", {}, button, forget);
  }

  redrawOn([logins.changed], () => {
    const { guests } = logins;
    const canContinue = guests.some(({ state }) => state !== "lost");
    list.hidden = guests.length === 0;
    find("guest-title", HTMLElement).textContent = canContinue
      ? "Or be a new player"
      : "Pick a name";
    rows.show(guests);
  });
}
