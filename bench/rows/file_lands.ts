// How soon a sensor in poke mode is ready after its file lands.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inScratchFolder, type Row, timedRun } from "../row.ts";
import { RUNS } from "../table.ts";

const [INTERVAL, STABLE_FOR, TARGET] = [30, 2, 0.5];

export async function measure(): Promise<Row[]> {
  const delays: number[] = [];
  let peakMb: number | undefined;
  for (let run = 0; run < RUNS; run++) {
    await inScratchFolder(async (root) => {
      let landedAt = Number.NaN;
      const land = (): void => {
        writeFileSync(join(root, "lands.csv"), "id\n1\n");
        landedAt = performance.now();
      };
      const args = { path: "lands.csv", mode: "poke", poke_interval: INTERVAL, stable_for: STABLE_FOR };
      ({ peakMb } = await timedRun("wait_for_file", args, { "f/fantail/file_root": { path: root } }, (log) => {
        if (log.includes("Poke 1:")) setTimeout(land, 500 + 500 * Math.random());
      }));
      delays.push((performance.now() - landedAt) / 1000);
    });
  }
  const slowest = Math.max(...delays);
  return [
    {
      work: `A file lands while a poke-mode sensor waits at ${INTERVAL} s`,
      beside: "the least that is possible, stable_for",
      ours: { value: slowest, unit: `s from landing to the end of the run, with stable_for ${STABLE_FOR}, at worst` },
      theirs: { value: STABLE_FOR, unit: "s" },
      ratio: slowest / STABLE_FOR,
      target: `ready within ${TARGET} s of stable_for`,
      met: slowest >= STABLE_FOR && slowest <= STABLE_FOR + TARGET,
      peakMb,
    },
  ];
}
