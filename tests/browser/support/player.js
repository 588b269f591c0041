/** @import { Page } from "@playwright/test" */
/** @import { Node } from "./cluster.js" */
/** @import { Network } from "./network.js" */
import { expect } from "@playwright/test";

const MOST_TABS = 20;
/** The value of each button of the navigation, by its label. */
const PARTS = {
  Play: "play",
  Chat: "chat",
  Queues: "queues",
  Social: "social",
  Guild: "guild",
  Ranks: "board",
  Rewards: "rewards",
  Nearby: "nearby",
  Wire: "wire",
  Moderate: "moderation",
};

/**
 * Presses Enter on purpose. The pages take two Enters in half a second, with no other key between
 * them, for one double press.
 *
 * @param {Page} page
 */
export async function pressEnter(page) {
  await page.keyboard.press("Shift");
  await page.keyboard.press("Enter");
}

/** One person at the demo, in a browser of their own. */
export class Player {
  /** @type {string[]} The chat messages on the newest socket, before the page drops any repeat. */
  textsOnSocket = [];
  /** @type {string[]} Uncaught exceptions, breaches of the Content-Security-Policy and outside requests. */
  faults = [];

  /**
   * @param {Page} page
   * @param {Network} network
   */
  constructor(page, network) {
    this.page = page;
    this.network = network;
    this.status = page.getByRole("status");
    this.toast = page.locator("#toast");
    this.room = page.getByRole("region", { name: "Your room" });
    this.members = this.room.locator(".member");
    this.listings = page.getByRole("list", { name: "Open rooms" }).getByRole("listitem");
    this.messageBox = page.getByRole("textbox", { name: "Message" });
    this.messages = page.locator("#messages .text");
    this.unsent = page.locator("#unsent .text");
    this.ticket = page.locator("#match-ticket");
    this.onlineCount = page.locator("#online-count");
    this.chatLines = page.locator("#messages li");
    this.outage = page.locator("#outage");
    this.frames = page.getByRole("group", { name: "Frames" });
    this.dialog = page.getByRole("dialog");

    page.on("pageerror", (error) => this.faults.push(error.stack ?? error.message));
    page.on("console", (line) => {
      if (/Content.Security.Policy/.test(line.text())) this.faults.push(line.text());
    });
    /** @param {string} url */
    const checkHost = (url) => {
      if (new URL(url).host !== network.host) this.faults.push(`An outside request for ${url}`);
    };
    page.on("request", (request) => checkHost(request.url()));
    page.on("websocket", (socket) => {
      checkHost(socket.url());
      this.textsOnSocket = [];
      socket.on("framereceived", ({ payload }) => {
        if (typeof payload !== "string") return;
        const frame = JSON.parse(payload);
        if (frame.ev === "chat.message") this.textsOnSocket.push(frame.text);
      });
    });
  }

  /** @param {string} name */
  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /**
   * Reaches a button with Tab, and presses it with Enter.
   *
   * @param {string} name
   */
  async pressByKeyboard(name) {
    const button = this.button(name);
    for (let presses = 0; presses < MOST_TABS; presses++) {
      const key = await button.evaluate((target) => {
        const focused = target.ownerDocument.activeElement ?? target.ownerDocument.body;
        if (focused === target) return "Enter";
        const place = focused.compareDocumentPosition(target);
        return place & target.DOCUMENT_POSITION_FOLLOWING ? "Tab" : "Shift+Tab";
      });
      if (key === "Enter") return pressEnter(this.page);
      await this.page.keyboard.press(key);
    }
    throw new Error(`${MOST_TABS} presses of Tab did not reach ${name}`);
  }

  /** @param {string} name */
  member(name) {
    return this.members.filter({ has: this.page.getByText(name, { exact: true }) });
  }

  /** @param {string} name */
  presenceOf(name) {
    return this.page.locator("#people li", { hasText: name }).getByRole("img");
  }

  /** @param {string} list */
  rowsOf(list) {
    return this.page.getByRole("list", { name: list, exact: true }).getByRole("listitem");
  }

  /** @param {string} name */
  tab(name) {
    return this.page.getByRole("tab", { name });
  }

  /**
   * A button of the navigation, whatever count is on it.
   *
   * @param {keyof typeof PARTS} part
   */
  partButton(part) {
    return this.page.locator(`#to-${PARTS[part]}`);
  }

  /**
   * Shows a part of the lobby, through More if a phone has it there.
   *
   * @param {keyof typeof PARTS} part
   * @param {string} [tab] One of its tabs.
   */
  async goTo(part, tab) {
    const button = this.partButton(part);
    // After a reload, and until the server has said whether the game has this part.
    await expect(button).toHaveAttribute("aria-current");
    await expect(button).toHaveJSProperty("hidden", false);
    if ((await button.getAttribute("aria-current")) !== "true") {
      if (await button.isHidden()) await this.button("More").click();
      await button.click();
    }
    if (tab) await this.tab(tab).click();
  }

  /** @param {string | { token: string }} who */
  async logIn(who) {
    await this.submitLogin(who);
    await expect(this.status).toHaveText("Connected");
  }

  /** @param {string | { token: string }} who */
  async submitLogin(who) {
    if (typeof who === "string") {
      await this.page.getByLabel("Your name").fill(who);
    } else {
      const box = this.page.getByLabel("Token");
      if (await box.isHidden()) await this.page.getByText("Sign in with a token").click();
      await box.fill(who.token);
    }
    await pressEnter(this.page);
  }

  /** @param {string} name Of a guest whom the browser remembers. */
  async continueAs(name) {
    await this.button(`Continue as ${name}`).click();
    await expect(this.status).toHaveText("Connected");
  }

  /** As a guest, who is asked first. */
  async signOut() {
    await this.button("Sign out").click();
    await this.dialog.getByRole("button", { name: "Sign out" }).click();
    await expect(this.page.getByLabel("Your name")).toBeVisible();
    await this.page.waitForLoadState();
  }

  /** @param {string} name Of somebody who has written in the chat on show. */
  async openCard(name) {
    await this.chatLines.getByRole("button", { name, exact: true }).last().click();
  }

  /**
   * @param {string} name
   * @param {string} action A button on their card.
   */
  async actOn(name, action) {
    await this.openCard(name);
    await this.dialog.getByRole("button", { name: action, exact: true }).click();
  }

  /** @param {string} name As for `openCard`. They have not yet exchanged a whisper. */
  async startWhisper(name) {
    await this.actOn(name, "Whisper");
    await expect(this.messages).toHaveCount(0);
  }

  /**
   * Fills in the open dialog and submits it.
   *
   * @param {string} verb
   * @param {Record<string, string>} answers By label.
   */
  async answer(verb, answers = {}) {
    for (const [label, value] of Object.entries(answers)) {
      const control = this.dialog.getByLabel(label);
      const isChoice = await control.evaluate(({ tagName }) => tagName === "SELECT");
      await (isChoice ? control.selectOption(value) : control.fill(value));
    }
    await this.dialog.getByRole("button", { name: verb, exact: true }).click();
    await expect(this.dialog).toBeHidden();
  }

  /** @param {Record<string, string>} answers By label. */
  async setStatus(answers) {
    await this.page.getByTitle("Status and privacy").click();
    await this.answer("Save", answers);
  }

  /**
   * @param {string} name
   * @param {{ seats?: number, password?: string, ticked?: string[] }} settings
   */
  async createRoom(name, { seats = 4, password = "", ticked = [] } = {}) {
    await this.goTo("Play");
    await this.button("New room").click();
    await this.page.getByLabel("Room name").fill(name);
    await this.dialog.getByLabel("Seats").fill(String(seats));
    await this.page.getByLabel("Password (optional)").fill(password);
    for (const label of ticked) await this.dialog.getByLabel(label).check();
    await this.button("Create").click();
    await this.expectRoom(name);
  }

  async leaveRoom() {
    await this.goTo("Play");
    await this.button("Leave").click();
    await expect(this.room).toBeHidden();
  }

  /** @param {string} name */
  async expectReady(name) {
    await expect(this.member(name).getByRole("img")).toHaveAccessibleName("Ready");
  }

  /** Has Start begin a match on a game server, in place of the demo's own game. */
  async chooseGameServer() {
    await this.page.getByLabel("What to play").selectOption("Game server");
  }

  /** @param {string} name */
  async joinRoom(name) {
    await this.goTo("Play");
    await this.button(`Join ${name}`).click();
    await this.expectRoom(name);
  }

  /**
   * @param {string} code
   * @param {string} password
   */
  async enterCode(code, password = "") {
    await this.button("Enter code").click();
    await this.page.getByLabel("Room code").fill(code);
    await this.enterPassword(password);
  }

  /** @param {string} password */
  async enterPassword(password) {
    await this.page.getByLabel("Password, if it has one").fill(password);
    await this.button("Join").click();
  }

  /** @param {string} name */
  async expectRoom(name) {
    await expect(this.room.getByRole("heading", { level: 2 })).toHaveText(name);
  }

  /** @param {string} label */
  async openChat(label) {
    await this.rowsOf("Channels").getByText(label).click();
  }

  /**
   * Sends a message without waiting for the server.
   *
   * @param {string} text
   */
  async type(text) {
    await this.messageBox.fill(text);
    await this.messageBox.press("Enter");
  }

  /** @param {string} text */
  async say(text) {
    await this.type(text);
    await expect(this.messages.last()).toHaveText(text);
  }

  async loseConnection() {
    this.network.cut();
    await expect(this.status).toHaveText("Reconnecting…");
  }

  /**
   * Mends the network, and has the page try it at once.
   *
   * @param {Node} node
   */
  async reconnectTo(node) {
    this.network.routeTo(node);
    await this.page.evaluate("dispatchEvent(new Event('online'))");
    await expect(this.status).toHaveText("Connected");
  }
}
