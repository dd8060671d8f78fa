// npm run faults [seed] [vitest's options]: the fault suite at full size.
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";

const options = process.argv.slice(2);
const given = /^\d+$/.test(options[0]) ? options.shift() : process.env.FANTAIL_FAULTS_SEED;
const seed = given || String(randomInt(1_000_000));
console.log(`The long fault run, with seed ${seed}`);
const { status } = spawnSync(
  "npx",
  ["vitest", "run", "test/faults/", "--reporter=verbose", "--maxWorkers=2", ...options],
  {
    stdio: "inherit",
    env: { ...process.env, FANTAIL_FAULTS: "long", FANTAIL_FAULTS_SEED: seed },
  },
);
process.exitCode = status ?? 1;
