// npm run faults [short] [seed] [vitest's options]: the fault suite, at full size unless it is told to be short.
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";

const options = process.argv.slice(2);
const size = options[0] === "short" ? options.shift() : "long";
// A short run is a check that must give the same answer each time, and a long one is a search.
const usual = size === "short" ? "1" : String(randomInt(1_000_000));
const seed = /^\d+$/.test(options[0]) ? options.shift() : usual;
console.log(`The ${size} fault run, with seed ${seed}`);
const { status } = spawnSync("npx", ["vitest", "run", "--reporter=verbose", ...options], {
  stdio: "inherit",
  env: { ...process.env, FANTAIL_FAULTS: size, FANTAIL_FAULTS_SEED: seed },
});
process.exitCode = status ?? 1;
