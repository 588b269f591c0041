import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { bridgeSockets } from "../csharp/bridge.js";
import {
  FOUNDED,
  GUILD_SETTINGS,
  ITEM_SETTINGS,
  NEARBY_SETTINGS,
  REGION_URL,
  regionUrl,
  SEARCHED,
  SHOPPED,
  WAITING,
} from "../support/examples.js";
import { socketUrl } from "../support/peer.js";
import { Player } from "../support/player.js";
import { CHANNEL } from "../support/world.js";

const PACKAGE = fileURLToPath(new URL("../../../clients/csharp", import.meta.url));
const ARTIFACTS = fileURLToPath(new URL("../../../target/csharp", import.meta.url));

const env = {
  DOTNET_CLI_TELEMETRY_OPTOUT: "1",
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: "1",
  DOTNET_NOLOGO: "1",
  // A killed process would leave its diagnostics socket behind.
  DOTNET_EnableDiagnostics: "0",
  // These processes end before compiling their code a second time could pay.
  DOTNET_TC_CallCounting: "0",
  DOTNET_TieredPGO: "0",
};

/**
 * @param {string} project
 * @param {string[]} args
 */
function program(project, ...args) {
  const assembly = path.join(ARTIFACTS, "bin", project, "debug", `${project}.dll`);
  return { command: "dotnet", args: [assembly, ...args], env };
}

/** The URLs become arguments, so that one build does for all. A region's adds the later examples. */
function writeQuickStart() {
  const readme = readFileSync(path.join(PACKAGE, "README.md"), "utf8");
  const [source = "", ...later] = [...readme.matchAll(/```csharp\n(.*?)```/gs)].map(
    ([, code]) => code,
  );
  const aimed = source.replace('"ws://127.0.0.1:8080/ws"', "args[0]");
  assert.notEqual(aimed, source, "the quick start has no URL to replace");
  mkdirSync(ARTIFACTS, { recursive: true });
  const whole = aimed.replace("while (true)", "if (args.Length > 1) Play();\n$&");
  const rest = later
    .join("if (lobby.Room != null) await lobby.RoomLeaveAsync();\n")
    .replace(REGION_URL, "args[1]");
  const play = `async void Play()\n{\n${rest.replace(/^(?=.)/gm, "    ")}}\n`;
  writeFileSync(
    path.join(ARTIFACTS, "QuickStart.cs"),
    `using System.Collections.Generic;\nusing Newtonsoft.Json.Linq;\n${whole}${play}`,
  );
}

/** @type {import("../support/libraries.js").Library} */
export default {
  name: "csharp",
  async build() {
    writeQuickStart();
    const options = { cwd: path.join(PACKAGE, "DotNet~"), env: { ...process.env, ...env } };
    await promisify(execFile)("dotnet", ["build", "--disable-build-servers"], options).catch(
      (error) => assert.fail(`${error.message}\n${error.stdout}`),
    );
  },
  driver: program("Driver"),
  quickStart: async (url) => program("QuickStart", url),
  scenarios: {
    async "the README's examples play a match, queue, shop, found a guild and search nearby"(
      world,
    ) {
      await world.addDatabase(ITEM_SETTINGS + GUILD_SETTINGS + NEARBY_SETTINGS);
      const url = socketUrl(world.node);
      const game = world.launch(program("QuickStart", url, regionUrl(url)));

      await game.prints("The flag: Ana");
      await game.prints("The winner: Ana");
      await game.prints(WAITING);
      await game.prints(SHOPPED);
      await game.prints(FOUNDED);
      await game.prints(SEARCHED);
    },

    async "over the game's own socket, it chats, reconnects and catches up"(world) {
      const ana = new Player();
      bridgeSockets(ana);
      const [bo] = await Promise.all([
        world.peer(),
        world.player({ guest: "Ana", bridged: true }, ana),
      ]);
      await ana.join(CHANNEL);
      await ana.call("chat.send", { channel: CHANNEL, text: "one" });

      world.network.cut();
      await bo.say(CHANNEL, "two");
      await ana.sees({ saw: "socket", disposed: true });
      world.network.routeTo(world.node);

      await ana.sees({ text: "two" });
      assert.deepEqual(ana.texts, ["one", "two"]);
    },

    async "64-bit integers and date-like strings stay as they were"(world) {
      const tap = await world.tap();
      const ana = await world.player();
      await ana.join(CHANNEL);
      const when = "2030-01-02T03:04:05.000+02:00";
      const data = `[9007199254740993,-9223372036854775808,18446744073709551615,"${when}"]`;
      tap.rewrite = (_, text) => [text.replace('"stand-in"', data)];

      await ana.call("chat.send", { channel: CHANNEL, text: when, data: "stand-in" });

      assert.equal((await ana.sees({ text: when })).data, data);
    },
  },
};
