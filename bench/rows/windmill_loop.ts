// verify_invoices on a real Windmill, beside the flow that one would write first: a job for each invoice.
import type { MadeUp } from "../../cli/demo/campaign.ts";
import { hasWindmill, NO_WINDMILL, onWindmill, type Ran, type Windmill } from "../engines.ts";
import { onStage, type Stage } from "../stage.ts";
import { highest, median, type NotedRow, RUNS, shown } from "../table.ts";

const [INVOICES, LOOP_INVOICES, WARM_UP] = [2000, 200, 8];
const work = "2,000 invoices on Windmill";
const beside = `a for-loop with one job an invoice, on ${LOOP_INVOICES}`;

const input_transforms = {
  invoice_store: { type: "static", value: "$res:f/fantail/invoice_store" },
  tw_einvoice: { type: "static", value: "$res:f/fantail/tw_einvoice" },
  id: { type: "javascript", expr: "flow_input.iter.value" },
};

/** It is given its ids and has no parallelism limit, so that it keeps every worker busy. */
const LOOP = {
  type: "forloopflow",
  iterator: { type: "javascript", expr: "flow_input.ids" },
  parallel: true,
  skip_failures: false,
  modules: [{ id: "check", value: { type: "script", path: "f/fantail/invoices/check_invoice", input_transforms } }],
};

export async function windmillLoop(): Promise<NotedRow> {
  if (!hasWindmill) return { work, beside, skipped: NO_WINDMILL };
  return onWindmill((windmill) => onStage((stage) => measure(windmill, stage)));
}

async function measure(windmill: Windmill, stage: Stage): Promise<NotedRow> {
  const path = "f/fantail/one_job_each";
  await windmill.call("POST", "flows/create", { path, summary: "", value: { modules: [{ id: "each", value: LOOP }] } });
  const check = async (records: MadeUp[], side: "batches" | "loop"): Promise<Ran> => {
    const database = await stage.load(records);
    await windmill.use(database.resources);
    const ran = await (side === "loop"
      ? windmill.runAt(`f/${path}`, { ids: records.map(({ _id }) => _id) })
      : windmill.run("verify_invoices", {}, database.resources));
    await stage.verify(database, records);
    return ran;
  };

  const records = stage.invoices(INVOICES);
  // A script's first job installs and bundles it.
  for (const side of ["batches", "loop"] as const) await check(records.slice(0, WARM_UP), side);
  const runs: Ran[] = [];
  for (let run = 0; run < RUNS; run++) runs.push(await check(records, "batches"));
  const loop = await check(records.slice(0, LOOP_INVOICES), "loop");

  const seconds = median(runs.map((run) => run.seconds));
  const [ours, theirs] = [INVOICES / seconds, LOOP_INVOICES / loop.seconds];
  return {
    work,
    beside,
    ours: { value: ours, unit: "a second" },
    theirs: { value: theirs, unit: "a second" },
    ratio: ours / theirs,
    target: "20 times its rate",
    met: ours >= 20 * theirs,
    peakMb: highest(runs.map(({ peakMb }) => peakMb)),
    notes: [`from the request to the flow's end: ${shown(seconds)} s (median of ${RUNS}) and ${shown(loop.seconds)} s`],
  };
}
