// The second half of the demo: a file arrives, Seoul's data appears, and a download wakes the pipeline that waits for it.
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { addDays, dayIn } from "../../scripts/lib/platform/calendar.ts";
import type { Report } from "../../scripts/lib/platform/report.ts";
import { runByName } from "../runner/run.ts";
import { type SeoulStandIn, startSeoul } from "../stand-ins/seoul.ts";

/** Runs a flow and prints its lines. `cues` holds what is to happen once a line that contains the key is logged. */
type Show = (name: string, args: Record<string, unknown>, cues?: Record<string, () => unknown>) => Promise<void>;

export async function demoSensors(): Promise<void> {
  const root = await mkdtemp(join(tmpdir(), "fantail-demo-"));
  const seoul = await startSeoul();
  const show = showing({ "f/fantail/file_root": { path: root }, "f/fantail/seoul_open_data": seoul.resource });
  try {
    await fileArrives(show, root);
    await dataAppears(show, seoul);
    await downloadWakesPipeline(show, seoul);
  } finally {
    await seoul.stop();
    await rm(root, { recursive: true });
  }
}

async function fileArrives(show: Show, root: string): Promise<void> {
  console.log("\nwait_for_file, in poke mode every 30 s:");
  await mkdir(join(root, "sales"));
  const args = { path: "sales/*.csv", mode: "poke", poke_interval: 30, stable_for: 0.5 };
  await show("wait_for_file", args, {
    "Poke 1:": () => {
      console.log("  (a file arrives)");
      return writeFile(join(root, "sales", "today.csv"), "item,amount\ntea,120\n");
    },
  });
}

async function dataAppears(show: Show, seoul: SeoulStandIn): Promise<void> {
  console.log("\nwait_for_seoul_data, holding no worker, against a stand-in for Seoul's API:");
  const service = "tbCycleRentUseDayInfo";
  await show(
    "wait_for_seoul_data",
    { service, poke_interval: 0.5 },
    {
      "Poke 2:": () => {
        console.log("  (yesterday's data appears)");
        seoul.publish({ service, date: addDays(dayIn("Seoul", Date.now()), -1), count: 68_670 });
      },
    },
  );
}

async function downloadWakesPipeline(show: Show, seoul: SeoulStandIn): Promise<void> {
  console.log("\nbike_list_daily, woken by download_seoul_data:");
  seoul.publish({ service: "bikeList", count: 2736 });
  seoul.delayMs = 100;
  await show("bike_list_daily", {}, { "in 3 min": () => show("download_seoul_data", { service: "bikeList" }) });
}

function showing(resources: Record<string, unknown>): Show {
  return async (name, args, cues = {}) => {
    const cueFailed = Promise.withResolvers<never>();
    const log = (line: string): void => {
      console.log(`  ${line}`);
      const cue = Object.entries(cues).find(([text]) => line.includes(text))?.[1];
      if (cue) Promise.resolve().then(cue).catch(cueFailed.reject);
    };
    const { result, error } = await Promise.race([runByName(name, args, resources, { log }), cueFailed.promise]);
    if (error) throw new Error(`${name} failed: ${error.message}`);
    console.log(`  ${(result as Report).summary}`);
  };
}
