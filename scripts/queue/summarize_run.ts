import * as z from "zod";
import { revived } from "../lib/platform/errors.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import type { Report } from "../lib/platform/report.ts";
import { alertRecoveredRun } from "../lib/platform/run_alerts.ts";
import type { Summary } from "../lib/queue/summary.ts";
import { batchResult, throwIfFailed } from "../lib/queue/tally.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";
import { recordPlan, reportStep } from "../lib/verify/steps.ts";

const failedBatch = z.object({ error: z.object({ name: z.string(), message: z.string() }) });

export const form = defineForm({
  summary: "Step: report on a queue's run",
  description: "Adds the batches up into counts, a chart and one sentence. If a batch failed, it fails with the cause.",
  input: {
    invoice_store: invoiceStore,
    fetched: recordPlan.describe("The fetch step's result."),
    batches: z
      .array(z.union([batchResult, failedBatch]))
      .default([])
      .describe("The loop's results."),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  fetched: object,
  batches: object[] = [],
): Promise<Summary & Report> {
  return runScript(form, { invoice_store, fetched, batches }, async (input) => {
    const done = input.batches.map((batch) => {
      if ("error" in batch) throw revived(batch.error);
      return batch;
    });
    throwIfFailed(done);
    const summary = await withStore(input.invoice_store, (store) => reportStep(store, input.fetched, done));
    // A run that asked nothing, because its records still wait, shows no recovery.
    if (summary.waiting.length === 0 || done.some(({ answered }) => answered > 0)) await alertRecoveredRun();
    return summary;
  });
}
