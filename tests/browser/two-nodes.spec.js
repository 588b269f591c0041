import { SHORT_LEASES } from "./support/cluster.js";
import { expect, test } from "./support/fixtures.js";

test("two players on two nodes meet, chat, catch up and see a node die", async ({
  arrive,
  cluster,
  east,
}) => {
  const west = await cluster.startNode("", SHORT_LEASES);
  const ana = await arrive("Ana", east);
  const bo = await arrive("Bo", west);

  await test.step("a new room appears on the other node", async () => {
    await expect(bo.page.getByText("No open rooms")).toBeVisible();
    await ana.createRoom("Friday night");
    await expect(bo.listings).toHaveText([/Friday night.*1\/4/]);
    await bo.joinRoom("Friday night");
    await expect(ana.members).toHaveText([/Ana/, /Bo/]);
    await expect(ana.listings).toHaveText([/Friday night.*2\/4/]);
  });

  await test.step("they chat in the world and in the room", async () => {
    await ana.say("hello world");
    await expect(bo.messages).toHaveText(["hello world"]);
    await ana.openChat("Room");
    await bo.openChat("Room");
    await bo.say("hi");
    await ana.say("welcome");
    await expect(ana.messages).toHaveText(["hi", "welcome"]);
    await expect(bo.messages).toHaveText(["hi", "welcome"]);
  });

  await test.step("a lost connection brings exactly what was missed", async () => {
    const missed = ["one", "two", "three"];
    await bo.loseConnection();
    await expect(ana.member("Bo")).toContainText("away");
    for (const text of missed) await ana.say(text);
    await expect(bo.messages).toHaveText(["hi", "welcome"]);

    await bo.reconnectTo(west);
    await expect(ana.member("Bo")).not.toContainText("away");
    await ana.say("live again");
    await expect(bo.messages).toHaveText(["hi", "welcome", ...missed, "live again"]);
    await expect.poll(() => bo.textsOnSocket).toEqual([...missed, "live again"]);
  });

  await test.step("a killed node's player goes offline", async () => {
    await ana.goTo("Social");
    await expect(ana.presenceOf("Bo")).toHaveAccessibleName("online");
    await expect(ana.onlineCount).toHaveText("2 online");
    await west.program.stop("SIGKILL");
    await expect(ana.presenceOf("Bo")).toHaveAccessibleName("offline", { timeout: 30_000 });
    await expect(ana.onlineCount).toHaveText("1 online");
  });

  await test.step("and comes back to the same seat on the other node", async () => {
    await bo.reconnectTo(east);
    await expect(ana.presenceOf("Bo")).toHaveAccessibleName("online");
    await bo.say("back");
    await expect(ana.messages.last()).toHaveText("back");
    await ana.goTo("Play");
    await expect(ana.members).toHaveText([/Ana/, /Bo/]);
  });
});
