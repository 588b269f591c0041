import { guest } from "./support/guest.js";
import { expect, expectSound, Operator, RUDE_NAME, RUDE_TEXT, test } from "./support/operator.js";

test("an operator finds a guild, puts it in order and disbands it", async ({ page, site }) => {
  const node = await site.startNodeWithDatabase({ LOBBYD_GUILDS__ENABLED: "true" });
  const operator = new Operator(page, site, node);
  const { dialog, region, press, confirm } = operator;
  const [ana, bo, cy] = [
    await guest(node, "Ana"),
    await guest(node, "Bo"),
    await guest(node, "Cy"),
  ];
  const fields = { name: RUDE_NAME, tag: "<i>", notice: RUDE_TEXT, meta: { emblem: "owl" } };
  const { guild } = await ana.call("guild.create", fields);
  await bo.call("guild.join", { guild: guild.id });
  await cy.call("guild.join", { guild: guild.id });
  const mute = { user: cy.id, channel: `guild:${guild.id}`, duration_ms: 3_600_000 };
  await ana.call("mod.mute", { ...mute, reason: "Spam" });
  await operator.api("/guilds", { leader: "dee", name: "Night Owls", join: "invite" });
  const rowsOf = (/** @type {string} */ name) => region(name).locator("tbody tr");
  const member = (/** @type {string} */ name) =>
    rowsOf("Members").filter({ has: page.getByRole("link", { name, exact: true }) });
  await operator.open("#guilds");

  await test.step("a search finds it, and its page shows players' text as text", async () => {
    await expect(rowsOf("All guilds")).toHaveText([/<b>Eve.*3\/100Open/, /Night Owls.*invitation/]);
    await expectSound(page);
    await page.getByLabel("Name, tag or id").fill("eve");
    await page.keyboard.press("Enter");
    await expect(rowsOf("Guilds that match")).toHaveCount(1);
    await page.getByRole("link", { name: "<b>Eve" }).press("Enter");

    await expect(region("<b>Eve")).toContainText(/Notice<img src=x.*Meta{"emblem":"owl"}/);
    await expect(member("Ana")).toContainText("LeaderOnline");
    await expect(member("Cy")).toContainText("MemberMuted");
    await expect(rowsOf("Log").first()).toContainText("Cy was muted for 1 hSpamAna");
    await expectSound(page);
  });

  await test.step("it gets a name that no other guild has, and loses its notice", async () => {
    await press(region("<b>Eve"), "Rename");
    await dialog.getByLabel("Name").fill("NIGHT OWLS");
    await press(dialog, "Rename");
    await expect(dialog.getByRole("alert")).toContainText(/Refused: name/);
    await dialog.getByLabel("Name").fill("Larks");
    await dialog.getByLabel("Tag").fill("");
    await press(dialog, "Rename");
    await confirm(region("Larks"), "Clear notice");

    await expect(region("Larks")).toContainText("NoticeNone");
    expect((await bo.call("guild.get", {})).guild).toMatchObject({
      name: "Larks",
      tag: "",
      notice: "",
    });
  });

  await test.step("it is handed over, and its former leader is kicked", async () => {
    await confirm(member("Bo"), "Make leader");
    await expect(member("Ana")).toContainText("Officer");
    await confirm(member("Ana"), "Kick");

    await expect(rowsOf("Members")).toHaveCount(2);
    await expect(rowsOf("Log").first()).toContainText("Ana was kicked");
    await expect(region("Log")).toContainText("Bo became the leader");
    expect(await ana.call("guild.get", {})).toMatchObject({ guild: null });
  });

  await test.step("a player's page leads to it, and it ends once that is confirmed", async () => {
    await member("Bo").getByRole("link").press("Enter");
    await expect(rowsOf("Guild")).toHaveText([/Larks\s*Leader2\/100/]);
    await page.getByRole("link", { name: "Larks" }).press("Enter");
    await press(region("Larks"), "Disband");
    await expect(dialog).toContainText(/Disband Larks\?.*its 2 members/);
    expect(await bo.call("guild.get", {})).toMatchObject({ role: "leader" });
    await press(dialog, "Disband");

    await expect(region("Larks")).toContainText("This guild has ended", { useInnerText: true });
    expect(await bo.call("guild.get", {})).toMatchObject({ guild: null });
    await page.getByRole("link", { name: "All guilds" }).press("Enter");
    await expect(rowsOf("All guilds")).toHaveText([/Night Owls/]);
  });

  await operator.visit("Places");
  await expect(page.getByRole("main")).toContainText(/Locations are off.*nearby\.enabled/);
});

test("an operator adds, finds and removes places, and sees no player", async ({ page, site }) => {
  const node = await site.startNode({ LOBBYD_NEARBY__ENABLED: "true" });
  const operator = new Operator(page, site, node);
  const { dialog, region, press } = operator;
  const [rows, search] = [page.locator("tbody tr"), page.getByRole("search")];
  const ana = await guest(node, "Ana");
  await ana.call("location.set", { location: { lat: 51.5, lon: 0 } });
  await operator.open("#places");
  await expect(region("All places")).toContainText("No places yet");

  await test.step("one goes on the globe, and one on a map", async () => {
    await press(region("All places"), "Add a place");
    await dialog.getByLabel("Id", { exact: true }).fill("fair");
    await dialog.getByLabel("Latitude").fill("51.51");
    await dialog.getByLabel("Longitude").fill("0");
    await dialog.getByLabel("Meta").fill("[1]");
    await expect(dialog.locator("textarea:invalid")).toBeVisible();
    await dialog.getByLabel("Meta").fill(JSON.stringify({ title: RUDE_TEXT }));
    await dialog.getByLabel("Minutes").fill("120");
    await press(dialog, "Add");
    await expect(rows).toHaveText([/fair51.51°\sN, 0°\sEin 2 h{"title":"<img src=x/]);
    const { places } = await ana.call("place.nearby", { radius: 5000 });
    expect(places).toMatchObject([{ id: "fair", meta: { title: RUDE_TEXT } }]);

    await press(region("All places"), "Add a place");
    await dialog.getByLabel("Id", { exact: true }).fill("smith");
    await dialog.getByLabel("On a map").check();
    await dialog.getByLabel("Map", { exact: true }).fill("harbour");
    await dialog.getByLabel("x", { exact: true }).fill("30");
    await dialog.getByLabel("y", { exact: true }).fill("-40");
    await press(dialog, "Add");
    await expect(rows).toHaveText([/fair/, /smith30, -40 on harbourNever/]);
    await expectSound(page);
  });

  await test.step("a search finds what is near, also after a reload", async () => {
    await search.getByLabel("Latitude").fill("51.5");
    await search.getByLabel("Longitude").fill("0");
    await search.getByLabel("Radius").fill("2000");
    await press(search, "Search");
    await expect(rows).toHaveText([/fair.*1,112 m away/]);
    await page.reload();
    await expect(rows).toHaveText([/fair.*1,112 m away/]);
    await expect(search.getByLabel("Latitude")).toHaveValue("51.5");
  });

  await test.step("players no longer find one that is removed", async () => {
    await operator.confirm(rows, "Remove");
    await expect(region("Nearest places")).toContainText("No place is that near");
    expect(await ana.call("place.nearby", { radius: 5000 })).toEqual({ places: [] });
    await search.getByRole("link", { name: "Show all" }).press("Enter");
    await expect(rows).toHaveText([/smith/]);
  });

  await operator.visit("Guilds");
  await expect(page.getByRole("main")).toContainText(
    /Guilds are off.*guilds\.enabled.*database\.url/,
  );
});
