import { expect, test } from "./support/fixtures.js";

test("a message whose reply was lost is sent once, and before the next", async ({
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
});

test("a draining node hands its player over", async ({ arrive, east, west }) => {
  const ana = await arrive("Ana", east);
  await ana.createRoom("Deploy day");
  await ana.openChat("Room");
  await ana.say("before");

  ana.network.routeTo(west);
  await east.program.stop("SIGTERM");
  await ana.say("after");
  await expect(ana.messages).toHaveText(["before", "after"]);
});

test("a message typed while Redis is away arrives on its return", async ({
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
  await expect(ana.onlineCount).toBeEmpty();
  await expect(ana.unsent).toHaveText(["during"]);
  await expect(ana.status).toHaveText("Connected");

  await cluster.startRedis();
  await expect(bo.messages).toHaveText(["before", "during"]);
  await expect(ana.messages).toHaveText(["before", "during"]);
});

test("when Redis loses everything, the page starts afresh under the same name", async ({
  arrive,
  cluster,
  east,
}) => {
  const ana = await arrive("Ana", east);
  await ana.createRoom("Doomed");
  await ana.say("before");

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

test("a reload keeps the player, the seat and the chat", async ({ arrive, east }) => {
  const ana = await arrive("Ana", east);
  await ana.createRoom("Still here");
  await ana.say("remember me");

  await ana.page.reload();
  await ana.expectRoom("Still here");
  await expect(ana.members).toHaveText([/Ana.*you.*host/]);
  await expect(ana.messages).toHaveText(["remember me"]);
});
