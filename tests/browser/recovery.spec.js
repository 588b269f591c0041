import { expect, test } from "./support/fixtures.js";

test("a message whose reply was lost is sent once, and a drain and a reload lose none", async ({
  arrive,
  east,
  west,
}) => {
  const ana = await arrive("Ana", east);
  const bo = await arrive("Bo", west);
  await ana.say("first");

  ana.network.dropReplies();
  await ana.type("second");
  await expect(bo.messages).toHaveText(["first", "second"]);
  await ana.loseConnection();
  await ana.type("third");
  await expect(ana.unsent).toHaveText(["second", "third"]);

  ana.network.routeTo(west);
  await expect(ana.unsent).toHaveCount(0);
  await expect(ana.messages).toHaveText(["first", "second", "third"]);
  await expect(bo.messages).toHaveText(["first", "second", "third"]);

  await test.step("a draining node hands its player over", async () => {
    await ana.createRoom("Deploy day");
    await ana.openChat("Room");
    await ana.say("before");
    ana.network.routeTo(east);
    await west.program.stop("SIGTERM");
    await ana.say("after");
    await expect(ana.messages).toHaveText(["before", "after"]);
  });

  await test.step("a reload keeps the player, the seat and the chat", async () => {
    await ana.page.reload();
    await ana.expectRoom("Deploy day");
    await expect(ana.members).toHaveText([/Ana.*you.*host/]);
    await expect(ana.messages).toHaveText(["first", "second", "third"]);
  });
});

test("the page outlasts Redis going away, and Redis losing everything", async ({
  arrive,
  cluster,
  east,
  west,
}) => {
  const ana = await arrive("Ana", east);
  const bo = await arrive("Bo", west);
  await ana.say("before");

  await cluster.stopRedis();
  await ana.type("during");
  await expect(ana.outage).toContainText("lost its Redis");
  await expect(ana.unsent).toHaveText(["during"]);
  await expect(ana.status).toHaveText("Connected");

  await cluster.startRedis();
  await expect(bo.messages).toHaveText(["before", "during"]);
  await expect(ana.messages).toHaveText(["before", "during"]);
  await expect(ana.outage).toBeEmpty();

  await test.step("with nothing left, it starts afresh under the same name", async () => {
    await ana.createRoom("Doomed");
    await ana.loseConnection();
    await cluster.stopRedis();
    cluster.loseRedisData();
    await cluster.startRedis();
    ana.network.routeTo(east);

    await expect(ana.page.getByText("Some earlier messages are no longer available")).toBeVisible();
    await expect(ana.room).toBeHidden();
    await ana.say("after");
    await expect(ana.messages).toHaveText(["after"]);
  });
});
