// Plays examples/ranked-game, which is started with its README's commands.

import { expect } from "@playwright/test";
import { button, test } from "./support/example.js";

test("the ranked game is won on its game server, and a deserter is penalized", async ({
  example,
}) => {
  await example.start("ranked-game");
  // So long that a slow machine sees neither the round end nor a player given up on.
  example.edit("tug.js", "ROUND_MS = 60_000", "ROUND_MS = 600_000");
  example.edit("tug.js", "ABSENCE_MS = 20_000", "ABSENCE_MS = 600_000");
  await example.startNext().prints(/^Waiting for matches/);

  // The game server's key can do nothing else.
  const refusal = await fetch(`http://127.0.0.1:${example.port}/api/v1/ratings/tug/users/ana`, {
    method: "PUT",
    headers: { authorization: `Bearer ${example.read("api-key.secret").trim()}` },
    body: JSON.stringify({ rating: 3000 }),
  });
  expect(refusal.status).toBe(403);

  const players = [];
  for (const name of ["Ana", "Bo", "Cy", "Di"]) {
    const page = await example.open(`?name=${name}`);
    await expect(page.locator("#me")).toHaveText(`${name}, rated 1500`);
    players.push({ name, page, pull: button(page, /^Pull for/) });
  }
  for (const { page } of players) await button(page, "Find a match").click();

  /** @type {typeof players} */
  const red = [];
  /** @type {typeof players} */
  const blue = [];
  for (const player of players) {
    await expect(player.pull).toBeEnabled();
    ((await player.pull.textContent()) === "Pull for red!" ? red : blue).push(player);
  }
  const [[puller, mate], [loser, deserter]] = [red, blue];
  if (!puller || !mate || !loser || !deserter) throw new Error("The teams are uneven");

  // A player who reloads finds the rope where it was.
  await puller.pull.click();
  await expect(loser.page.locator("#knot")).toHaveCSS("translate", "-5px");
  await puller.page.reload();
  await expect(puller.page.locator("#knot")).toHaveCSS("translate", "-5px");

  await button(deserter.page, "Give up").click();
  await expect(loser.page.locator("#blue")).toHaveText(loser.name);

  await expect(async () => {
    await puller.page.locator("#pull").dispatchEvent("click");
    expect(await puller.page.getByRole("status").textContent()).toMatch(/won/);
  }).toPass({ intervals: [150] });
  await expect(mate.page.getByRole("status")).toHaveText(
    "Team red won. Your rating went from 1500 to 1618.",
  );
  await expect(loser.page.getByRole("status")).toHaveText(
    "Team red won. Your rating went from 1500 to 1382.",
  );
  await expect(loser.page.locator("#me")).toHaveText(`${loser.name}, rated 1382`);
  await expect(loser.page.locator("#ladder li")).toHaveText([/1618/, /1618/, /1382/, /1382/]);

  await button(deserter.page, "Find a match").click();
  await expect(deserter.page.getByRole("alert")).toHaveText(
    /^You left a match. Try again in \d+ s/,
  );

  // The same game server takes the next match.
  const ed = await example.open("?name=Ed");
  for (const page of [puller.page, mate.page, loser.page, ed])
    await button(page, "Find a match").click();
  await expect(button(ed, /^Pull for/)).toBeEnabled();
});
