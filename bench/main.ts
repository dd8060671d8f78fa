// npm run bench [row names]: measures each row beside its peer or its limit, and exits with 1 if a target is missed.
import { availableParallelism, cpus } from "node:os";
import { messageOf } from "../scripts/lib/script/errors.ts";
import { carriers, invoices, randomSalts } from "./rows/drain.ts";
import { sharedRate } from "./rows/shared-rate.ts";
import { slowReplies } from "./rows/slow-replies.ts";
import { linesOf, type NotedRow } from "./table.ts";

const TABLE: Record<string, () => Promise<NotedRow | NotedRow[]>> = {
  invoices,
  carriers,
  random_salts: randomSalts,
  slow_replies: slowReplies,
  shared_rate: sharedRate,
};

const ROWS = new Map(Object.entries({ ...TABLE }));

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TABLE);
const unknown = names.find((name) => !ROWS.has(name));
if (unknown !== undefined) {
  console.error(`There is no row "${unknown}". The rows are: ${[...ROWS.keys()].join(", ")}`);
  process.exit(1);
}

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Bun ${process.versions.bun}`);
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
