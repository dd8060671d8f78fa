// npm run bench [row names]: measures each row beside its peer or its limit, and exits with 1 if a target is missed.
import { availableParallelism, cpus } from "node:os";
import { currentBundle } from "../cli/runner/bundle.ts";
import { messageOf } from "../scripts/lib/platform/errors.ts";
import { burst } from "./rows/burst.ts";
import { campaignFlows } from "./rows/campaign_flows.ts";
import { consoleRows } from "./rows/console.ts";
import { measure as countRows } from "./rows/count_rows.ts";
import { deferred } from "./rows/deferred.ts";
import { measure as download } from "./rows/download.ts";
import { carriers, invoices, randomSalts } from "./rows/drain.ts";
import { draw } from "./rows/draw.ts";
import { measure as fileLands } from "./rows/file_lands.ts";
import { findDue } from "./rows/find_due.ts";
import { importInvoices } from "./rows/import.ts";
import { judgeAgain } from "./rows/judge_again.ts";
import { queueFlows } from "./rows/queue_flows.ts";
import { sensorFlows } from "./rows/sensor_flows.ts";
import { sharedRate } from "./rows/shared_rate.ts";
import { slowReplies } from "./rows/slow_replies.ts";
import { submit } from "./rows/submit.ts";
import { windmillLoop } from "./rows/windmill_loop.ts";
import { linesOf, type NotedRow } from "./table.ts";

const TABLE: Record<string, () => Promise<NotedRow | NotedRow[]>> = {
  invoices,
  carriers,
  random_salts: randomSalts,
  slow_replies: slowReplies,
  shared_rate: sharedRate,
  windmill_loop: windmillLoop,
  submit,
  burst,
  import: importInvoices,
  console: consoleRows,
  find_due: findDue,
  judge_again: judgeAgain,
  draw,
  file_lands: fileLands,
  deferred,
  count_rows: countRows,
  download,
  queue_flows: queueFlows,
  campaign_flows: campaignFlows,
  sensor_flows: sensorFlows,
};

const ROWS = new Map(Object.entries(TABLE));

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TABLE);
const unknown = names.find((name) => !ROWS.has(name));
if (unknown !== undefined) {
  console.error(`There is no row "${unknown}". The rows are: ${[...ROWS.keys()].join(", ")}`);
  process.exit(1);
}

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Bun ${process.versions.bun}`);
// Made once for an install, so no row pays for it.
currentBundle();
const counts = { met: 0, missed: 0, skipped: 0, failed: 0 };
for (const name of names) {
  console.log(`\n${name}`);
  try {
    for (const row of [(await ROWS.get(name)?.()) ?? []].flat()) {
      console.log(linesOf(row).join("\n"));
      counts["skipped" in row ? "skipped" : row.met ? "met" : "missed"] += 1;
    }
  } catch (error) {
    console.log(`FAILED   ${messageOf(error)}`);
    counts.failed += 1;
  }
}
console.log(
  `\n${Object.entries(counts)
    .map(([what, count]) => `${count} ${what}`)
    .join(", ")}`,
);
process.exit(counts.missed + counts.failed > 0 ? 1 : 0);
