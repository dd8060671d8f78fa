import { type TwEinvoice, twEinvoice } from "../lib/ministry/tw_einvoice.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { batchInputs } from "../lib/queue/inputs.ts";
import type { BatchResult } from "../lib/queue/tally.ts";
import { PENDING_CARRIERS } from "../lib/records/context.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { checkCarriers } from "../lib/verify/carriers/check.ts";
import { batchStep } from "../lib/verify/steps.ts";

export const form = defineForm({
  summary: "Step: validate a batch of carriers",
  description: "Asks the ministry about each carrier that is pending and due, and writes its verdict.",
  input: { invoice_store: invoiceStore, tw_einvoice: twEinvoice, ...batchInputs },
});

export async function main(
  invoice_store: InvoiceStore,
  tw_einvoice: TwEinvoice,
  ids: string[],
  dry_run: boolean = false,
  concurrency: number = 10,
  request_timeout: number = 20,
  run?: { id: string; started_at: string },
): Promise<BatchResult> {
  const args = { invoice_store, tw_einvoice, ids, dry_run, concurrency, request_timeout, run };
  return runScript(form, args, (input) => batchStep(PENDING_CARRIERS, input, checkCarriers));
}
