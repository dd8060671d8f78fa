// Runs a TypeScript file on the Bun that Windmill runs scripts on: node bin/run-bun.js FILE [ARGUMENTS]
import { spawnSync } from "node:child_process";
import { BUN_FLAGS, bunPath } from "./bun.js";

process.exit(spawnSync(bunPath(), [...BUN_FLAGS, ...process.argv.slice(2)], { stdio: "inherit" }).status ?? 1);
