#!/usr/bin/env node
// Starts the command on the Bun that Windmill runs scripts on.
import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { BUN_FLAGS, bunPath } from "./bun.js";
import { installMissing } from "./dependencies.js";

installMissing("dependencies");

const main = fileURLToPath(new URL("../cli/main.ts", import.meta.url));
// Bun would send the runner's own API calls to a proxy too.
const direct = [process.env.no_proxy ?? process.env.NO_PROXY, "127.0.0.1,localhost"].filter(Boolean).join(",");
// The channel carries nothing. Its closing tells Bun that this process was killed.
const bun = spawn(bunPath(), [...BUN_FLAGS, main, ...process.argv.slice(2)], {
  stdio: ["inherit", "inherit", "inherit", "ipc"],
  env: { ...process.env, NO_PROXY: direct, no_proxy: direct },
});

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => bun.kill(signal));

bun.on("exit", (code, signal) => {
  if (!signal) process.exit(code);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
