#!/usr/bin/env node
// Starts the command on the Bun that Windmill runs scripts on.
import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { BUN_FLAGS, bunPath } from "./bun.js";
import { installMissing } from "./dependencies.js";

installMissing("dependencies");

const main = fileURLToPath(new URL("../cli/main.ts", import.meta.url));
// The channel carries nothing. Its closing tells Bun that this process was killed.
const bun = spawn(bunPath(), [...BUN_FLAGS, main, ...process.argv.slice(2)], {
  stdio: ["inherit", "inherit", "inherit", "ipc"],
});

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => bun.kill(signal));

bun.on("exit", (code, signal) => {
  if (!signal) process.exit(code);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
