import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { leftOut, startedBy } from "../build/halves.ts";
import { chosenHalf } from "../build/write.ts";
import { nameOf, sourcesIn } from "../sources.ts";
import { wmill } from "../wmill.ts";

/** Creates the schedules that the workspace lacks, switched off. `argv` is passed on to wmill, to name the workspace. */
export async function schedules(argv: string[]): Promise<void> {
  const unwanted = leftOut(chosenHalf(process.cwd()));
  const folder = mkdtempSync(join(tmpdir(), "fantail-schedules-"));
  try {
    for (const { path, file } of sourcesIn("flows/schedules", ".schedule.yaml")) {
      if (unwanted.has(startedBy({ path, file }))) continue;
      if (await exists(path, argv)) {
        console.error(`${path} is there already, and was left as it is`);
        continue;
      }
      const switchedOff = join(folder, `${nameOf(path)}.schedule.yaml`);
      writeFileSync(switchedOff, stringify({ ...parse(readFileSync(file, "utf8")), enabled: false }));
      await wmill(["schedule", "push", switchedOff, `${path}.schedule.yaml`, ...argv], process.cwd());
      console.error(`${path} was created, switched off`);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Only a clear "not found" counts as missing: creating over a live schedule would switch it off. */
async function exists(path: string, argv: string[]): Promise<boolean> {
  try {
    await wmill(["schedule", "get", path, ...argv], process.cwd());
    return true;
  } catch (error) {
    if (/Schedule not found/i.test(String(error))) return false;
    throw error;
  }
}
