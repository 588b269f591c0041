import { expect, expectSound, Operator, RUDE_NAME, test } from "./support/operator.js";

test("an operator finds one of a pattern's boards and removes a score", async ({ page, site }) => {
  const node = await site.startNodeWithDatabase({ LOBBYD_BOARDS__WINS__KEEP: "sum" });
  const operator = new Operator(page, site, node);
  const rowsOf = (/** @type {string} */ name) => operator.region(name).locator("tbody tr");
  await page.request.put(`${operator.origin}/api/v1/settings/boards/laps@*`, {
    headers: { authorization: `Bearer ${site.key}` },
    data: { order: "lowest", ties: "shared" },
    failOnStatusCode: true,
  });
  await operator.api("/boards/laps@monza/scores", { user: "eve", name: RUDE_NAME, score: 1 });
  await operator.api("/boards/laps@monza/scores", { user: "ana", score: 80 });
  await operator.api("/boards/laps@monza/scores", { user: "bo", score: 80 });
  await operator.open("#boards");

  await expect(rowsOf("Boards and patterns")).toHaveText([/^winsThe sum/, /^laps@\*.*Ties share/]);
  await page.getByRole("link", { name: "laps@*" }).press("Enter");
  await expect(rowsOf("Boards of laps@*")).toHaveText(["laps@monza3"]);
  await page.getByRole("link", { name: "laps@monza" }).press("Enter");
  await expect(rowsOf("Ranks of laps@monza")).toHaveText([/^1<b>Eve/, /^2ana/, /^2bo/]);
  await expectSound(page);

  await operator.confirm(rowsOf("Ranks of laps@monza").first(), "Remove");

  await expect(rowsOf("Ranks of laps@monza")).toHaveText([/^1ana/, /^1bo/]);
});
