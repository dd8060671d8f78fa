// Finding the same 1,000 due records in a small campaign and in one a hundred times as large.
import { daysAgo, type MadeUp } from "../../cli/demo/campaign.ts";
import { main as fetchPending } from "../../scripts/invoices/fetch_pending_invoices.ts";
import type { Fetched } from "../../scripts/lib/queue/fetch.ts";
import type { InvoiceStore } from "../../scripts/lib/records/invoice_store.resource.ts";
import { type Timed, timedRun } from "../row.ts";
import { type Database, onStage, type Stage } from "../stage.ts";
import { highest, median, type NotedRow, shown } from "../table.ts";

const [DUE, FETCHES] = [1000, 11];
const [MOST_MB, MOST_RESULT_BYTES] = [256, 1_000_000];

type Job = Timed & { result: unknown };

export function findDue(): Promise<NotedRow> {
  return onStage(async (stage) => {
    const due = stage.invoices(DUE);
    const small = await campaignOf(stage, 10_000, 1000, due);
    const large = await campaignOf(stage, 1_000_000, 100_000, due);
    const [smallMs, largeMs]: [number[], number[]] = [[], []];
    for (let fetch = 0; fetch < FETCHES; fetch++) {
      smallMs.push(await timeFetch(small.database));
      largeMs.push(await timeFetch(large.database));
    }
    const [smallJobs, largeJobs] = [
      await runSteps(stage, small.database, due),
      await runSteps(stage, large.database, due),
    ];
    // With every wait over and no limit to speak of, the fetch step's result is as large as it gets.
    await large.database.records.updateMany(
      { "fantail.check": { $exists: true } },
      { $set: { "data.invDate": daysAgo(10) }, $unset: { fantail: 1 } },
    );
    const fullest = await timedRun("fetch_pending_invoices", { limit: 10_000_000 }, large.database.resources);

    const jobs = [large.firstFetch, ...largeJobs, fullest];
    const peakMb = highest(jobs.map((job) => job.peakMb));
    const bytes = Math.max(...jobs.map(({ result }) => Buffer.byteLength(JSON.stringify(result))));
    const ratio = median(largeMs) / median(smallMs);
    const costs = (some: Job[]): string =>
      some.map((job) => `${shown(job.seconds)} s ${shown(job.peakMb)} MB`).join(", ");
    return {
      work: "Finding 1,000 due records among 1,000,000 settled and 100,000 waiting",
      beside: "among 10,000 and 1,000",
      ours: { value: median(largeMs), unit: "ms" },
      theirs: { value: median(smallMs), unit: "ms" },
      ratio,
      target: "2 times the time at most; every job under 256 MB, every result under 1 MB",
      met: ratio <= 2 && (peakMb ?? 0) < MOST_MB && bytes < MOST_RESULT_BYTES,
      peakMb,
      notes: [
        `medians of ${FETCHES} calls of the fetch step's main, with connecting and without start-up`,
        `fetch, batch and report as processes, large: ${costs(largeJobs)}; small: ${costs(smallJobs)}`,
        `setting the 100,000 aside, once: ${costs([large.firstFetch])}; fetching with all of them due: ${costs([fullest])}`,
        `the largest result: ${shown(bytes / 1000)} kB`,
      ],
    };
  });
}

/** The waiting records are too young to ask about, and get their waits from a first fetch, as they do in use. */
async function campaignOf(
  stage: Stage,
  settled: number,
  waiting: number,
  due: MadeUp[],
): Promise<{ database: Database; firstFetch: Job }> {
  const database = await stage.load([]);
  await stage.fill(database, settled, { letters: "SA", day: daysAgo(20), status: "approved" });
  await stage.fill(database, waiting, { letters: "WA", day: daysAgo(0), status: "pending" });
  const firstFetch = await timedRun<Fetched>("fetch_pending_invoices", {}, database.resources);
  const young = firstFetch.result.counts[0]?.count;
  if (young !== waiting) throw new Error(`${young} of ${waiting} wait.`);
  await database.records.insertMany(due);
  return { database, firstFetch };
}

async function timeFetch({ resources }: Database): Promise<number> {
  const { log } = console;
  // The step's log line would land in the table.
  console.log = () => {};
  const began = performance.now();
  const { due } = await fetchPending(resources["f/fantail/invoice_store"] as unknown as InvoiceStore).finally(() => {
    console.log = log;
  });
  if (due !== DUE) throw new Error(`The fetch step found ${due} of ${DUE} due records.`);
  return performance.now() - began;
}

/** The steps of verify_invoices, each in a process of its own as on Windmill. */
async function runSteps(stage: Stage, database: Database, due: MadeUp[]): Promise<Job[]> {
  const { resources } = database;
  const fetch = await timedRun<Fetched>("fetch_pending_invoices", {}, resources);
  const { batches, ...fetched } = fetch.result;
  const batch = await timedRun("check_invoice_batch", { ids: batches.flat(), run: fetched.run }, resources);
  const report = await timedRun("summarize_run", { fetched, batches: [batch.result] }, resources);
  await stage.verify(database, due);
  return [fetch, batch, report];
}
