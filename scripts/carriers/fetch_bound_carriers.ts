import { defineForm, runScript } from "../lib/platform/form.ts";
import { fetchInputs } from "../lib/queue/inputs.ts";
import { BOUND_CARRIERS } from "../lib/records/context.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { type FetchedRecords, fetchStep } from "../lib/verify/steps.ts";

export const form = defineForm({
  summary: "Step: find the bound carriers",
  description: "Gives the ids of bound carriers, those synced longest ago first, dealt into batches. It calls no one.",
  input: { invoice_store: invoiceStore, ...fetchInputs },
});

export async function main(
  invoice_store: InvoiceStore,
  dry_run: boolean = false,
  limit: number = 5000,
  batch_size: number = 5000,
  parallelism: number = 2,
  concurrency?: number,
): Promise<FetchedRecords> {
  return runScript(form, { invoice_store, dry_run, limit, batch_size, parallelism, concurrency }, (input) =>
    fetchStep(BOUND_CARRIERS, input),
  );
}
