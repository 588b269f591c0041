import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";
import { untilReady } from "./support/ready.js";

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
const SETTINGS = `
  database.url = "sqlite://ranked.db"
  parties.enabled = true
  ratings.skill.initial = 1500
  boards.coins.keep = "sum"
  boards.ladder.rating = "skill"

  [queues.pairs]
  teams = { red = 2, blue = 2 }
  roles = { tank = 1, support = 1 }
  rating = "skill"
  penalty_ms = [600000]
`;

test("a party picks roles, wins rating, queues again, and pays for leaving", async ({
  arrive,
  cluster,
}) => {
  const node = await cluster.startNode(SETTINGS);
  await untilReady(node);
  const [ana, bo] = await Promise.all([arrive("Ana", node, PHONE), arrive("Bo", node)]);
  const rivals = await Promise.all([guest(node, "Cy"), guest(node, "Di")]);
  async function startMatch() {
    for (const rival of rivals) await rival.call("queue.join", { queue: "pairs" });
    await ana.expectRoom("Pairs");
    const { room } = await rivals[0].call("room.get", {});
    await cluster.post(node, `/rooms/${room.id}/assign`, { match: room.match, address: "a:1" });
    await expect(ana.ticket).toContainText("ey");
    return room;
  }

  await test.step("a party with a code, whose members each pick their roles", async () => {
    await ana.goTo("Queues");
    await bo.goTo("Queues");
    await ana.button("Create a party").tap();
    await ana.dialog.getByLabel("Open").check();
    await ana.button("Make a code").tap();
    await expect(ana.button("Remove the code")).toBeVisible();
    const code = await ana.page.locator("#party-code").innerText();
    await audit(ana.page);
    await ana.button("Close").tap();
    await bo.pressByKeyboard("Join by code");
    await bo.answer("Join", { "Party code": code });
    await expect(bo.page.locator("#party-size")).toContainText("open");
    await bo.pressByKeyboard("Choose your roles");
    await bo.answer("Save", { "First choice": "Tank" });
    await expect(ana.rowsOf("Party members").last()).toContainText("Tank");

    await ana.button("Find match: Pairs").tap();
    await ana.dialog.getByLabel("First choice").selectOption("Tank");
    await ana.button("Find match").tap();
    await expect(ana.dialog).toContainText("roles do not fit");
    await ana.answer("Find match", { "Second choice": "Support" });
    await expect(ana.page.locator("#searching")).toContainText(/Tank or Support.*2 waiting/s);
  });

  await test.step("the result moves the rating and its board", async () => {
    const { id, match, members } = await startMatch();
    await expect(ana.member("Ana")).toContainText("Support");
    const winner = members.find((/** @type {{ name: string }} */ { name }) => name === "Ana").team;
    const result = { match, winner, players: members };
    await cluster.call(node, "PATCH", `/rooms/${id}`, { data: { result } });
    const ranks = { red: 2, blue: 2, [winner]: 1 };
    await cluster.post(node, `/rooms/${id}/finish`, { match, ranks });

    const gain = bo.page.locator("#result-gain");
    await expect(gain).toContainText(/Rating 1500 → 1[5-9]\d\d/);
    const after = Number((await gain.innerText()).match(/→ (\d+)/)?.[1]);
    await expect(bo.page.locator("#board-own .score")).toHaveText(after.toLocaleString("en"));
    await audit(ana.page);
    await expect.poll(() => cluster.call(node, "GET", "/matches")).toMatchObject({ matches: [{}] });
    await bo.page.reload();
    await expect(gain).toContainText(`1500 → ${after}`);
    await ana.room.getByRole("button", { name: "Past matches" }).tap();
    await expect(ana.rowsOf("Your matches")).toHaveText([/^VictoryPairs · Support.*1500 → /]);
    await ana.button("Close").tap();
  });

  await test.step("the party queues again, and a leaver must wait", async () => {
    await ana.button("Queue again").tap();
    await expect(bo.page.locator("#searching")).toContainText("Pairs · Tank");
    // The old room has the same name as the next.
    await expect(ana.room).toBeHidden();
    await startMatch();
    // A refusal names the member who must wait longest.
    await bo.button("Leave").click();
    await expect(ana.room).toContainText("3 of 4 players");
    await ana.button("Leave").tap();
    await expect(ana.room).toBeHidden();
    await ana.goTo("Queues");
    await ana.button("Find match: Pairs").tap();
    await ana.button("Find match").tap();
    await expect(ana.dialog).toContainText(/You declined or left a match.*Try again in 10 min/);
    await ana.button("Cancel").tap();
    await expect(ana.rowsOf("Queues")).toContainText([/Rating 1[5-9]\d\dPenalty: 10 min left/]);
  });
});
