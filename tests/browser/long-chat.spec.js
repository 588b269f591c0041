import { expect, test } from "./support/fixtures.js";

test("new messages leave the line being read in place, and the log stays bounded", async ({
  arrive,
  cluster,
}) => {
  const east = await cluster.startNode("chat.history_len = 2000");
  const ana = await arrive("Ana", east);
  let sent = 0;
  /** @param {number} count */
  async function announce(count) {
    for (const end = sent + count; sent < end; sent++) {
      await cluster.post(east, "/channels/public:world/messages", { text: `line ${sent}` });
    }
    await expect(ana.messages.last()).toHaveText(`line ${sent - 1}`);
  }

  // Until the page has joined, it would get only the latest lines.
  await announce(1);
  await announce(499);
  const read = ana.page.getByText("line 5", { exact: true });
  await read.evaluate((line) => line.scrollIntoView({ block: "center" }));
  await expect(ana.button("Latest")).toBeVisible();
  const place = await read.boundingBox();

  await announce(520);
  expect(await read.boundingBox()).toEqual(place);
  await expect(ana.messages).toHaveCount(1000);

  await ana.button("Show skipped messages").click();
  await expect(ana.messages).toHaveText(Array.from({ length: sent }, (_, n) => `line ${n}`));

  await ana.button("99+ new").click();
  await expect(ana.messages.last()).toBeInViewport();
  await announce(1);
  await expect(ana.messages).toHaveCount(500);
});
