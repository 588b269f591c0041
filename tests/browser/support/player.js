/** @import { Page } from "@playwright/test" */
/** @import { Network } from "./network.js" */
import { expect } from "@playwright/test";

/** One person at the demo, in a browser of their own. */
export class Player {
  /** @type {string[]} The chat messages on the newest socket, before the page drops any repeat. */
  textsOnSocket = [];
  /** @type {string[]} Uncaught exceptions, and whatever the Content-Security-Policy blocked. */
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
    this.members = this.room.getByRole("listitem");
    this.listings = page.getByRole("list", { name: "Open rooms" }).getByRole("listitem");
    this.messageBox = page.getByRole("textbox", { name: "Message" });
    this.messages = page.locator("#messages .text");
    this.unsent = page.locator("#unsent .text");
    this.ticket = page.locator("#match-ticket");
    this.onlineCount = page.locator("#online-count");

    page.on("pageerror", (error) => this.faults.push(error.stack ?? error.message));
    page.on("console", (line) => {
      if (/Content.Security.Policy/.test(line.text())) this.faults.push(line.text());
    });
    page.on("websocket", (socket) => {
      this.textsOnSocket = [];
      socket.on("framereceived", ({ payload }) => {
        const frame = JSON.parse(String(payload));
        if (frame.ev === "chat.message") this.textsOnSocket.push(frame.text);
      });
    });
  }

  /** @param {string} name */
  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** @param {string} name */
  member(name) {
    return this.members.filter({ has: this.page.getByText(name, { exact: true }) });
  }

  /** @param {string} name */
  presenceOf(name) {
    return this.page.locator("#people li", { hasText: name }).getByRole("img");
  }

  /** @param {string} name */
  async logIn(name) {
    await this.page.getByLabel("Your name").fill(name);
    await this.page.keyboard.press("Enter");
    await expect(this.status).toHaveText("Connected");
  }

  /**
   * @param {string} name
   * @param {{ seats?: number, password?: string, ticked?: string[] }} settings
   */
  async createRoom(name, { seats = 4, password = "", ticked = [] } = {}) {
    await this.button("New room").click();
    await this.page.getByLabel("Room name").fill(name);
    await this.page.getByLabel("Seats").fill(String(seats));
    await this.page.getByLabel("Password (optional)").fill(password);
    for (const label of ticked) await this.page.getByLabel(label).check();
    await this.button("Create").click();
    await this.expectRoom(name);
  }

  /** @param {string} name */
  async joinRoom(name) {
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
    await expect(this.room.getByRole("heading")).toHaveText(name);
  }

  /** @param {string} label */
  async openChat(label) {
    await this.page.getByRole("list", { name: "Channels" }).getByText(label).click();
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
}
