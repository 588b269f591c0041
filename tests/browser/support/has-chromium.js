// Tells scripts/test, by its exit status, whether the tests will find a browser.
import { existsSync } from "node:fs";
import { chromiumPath } from "./programs.js";

process.exitCode = existsSync(chromiumPath()) ? 0 : 1;
