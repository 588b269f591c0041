import { defineConfig } from "@playwright/test";
import { chromiumPath } from "./support/programs.js";

export default defineConfig({
  globalSetup: "./support/build.js",
  outputDir: "../../test-results",
  forbidOnly: true,
  reporter: "list",
  // Each test has its own servers and often waits for them, so it takes three to fill two cores.
  workers: 3,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  use: {
    actionTimeout: 15_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: chromiumPath(),
      args: ["--disable-quic", "--allow-loopback-in-peer-connection"],
    },
  },
});
