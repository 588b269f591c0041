import { execFileSync } from "node:child_process";

/** Builds lobbyd, which embeds the demo, unless `SERVER_BINARY` names the binary to test. */
export default function build() {
  if (process.env.SERVER_BINARY) return;
  // As the Rust tests build it: `cargo build` picks other features, and compiles everything again.
  const command = ["test", "--locked", "--no-run", "--test", "integration"];
  const report = execFileSync(
    "cargo",
    [...command, "--message-format", "json-render-diagnostics"],
    { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity },
  );
  const lines = report.trim().split("\n");
  process.env.SERVER_BINARY = lines
    .map((line) => JSON.parse(line))
    .find(({ target }) => target?.kind.includes("bin")).executable;
}
