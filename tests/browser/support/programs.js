import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "@playwright/test";

/** @param {string[]} names In order of preference. */
function onPath(names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return names.flatMap((name) => folders.map((dir) => path.join(dir, name))).filter(existsSync);
}

/** `CHROMIUM`, else one on PATH, else where `playwright install` puts its own. */
export function chromiumPath() {
  // The headless shell opens a page in a fifth of the time.
  // A snap has a /tmp of its own, and Playwright keeps the browser's profile in the real one.
  const installed = onPath(["chromium-headless-shell", "chromium", "google-chrome"]).find(
    (file) => !file.startsWith("/snap/"),
  );
  return process.env.CHROMIUM || installed || chromium.executablePath();
}

export function redisPath() {
  const [server] = onPath(["valkey-server", "redis-server"]);
  if (!server)
    throw new Error("No valkey-server or redis-server on PATH; scripts/test installs one.");
  return server;
}
