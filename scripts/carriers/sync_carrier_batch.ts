import { carrierPeriods, enterAfterSync } from "../lib/campaigns/carriers.ts";
import { type TwEinvoice, twEinvoice } from "../lib/ministry/tw_einvoice.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { batchInputs } from "../lib/queue/inputs.ts";
import type { BatchResult } from "../lib/queue/tally.ts";
import { BOUND_CARRIERS } from "../lib/records/context.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";
import { overlapDays, syncCarriers } from "../lib/verify/carriers/sync.ts";
import { batchStep } from "../lib/verify/steps.ts";

export const form = defineForm({
  summary: "Step: fetch the invoices of a batch of carriers",
  description: "Stores each bound carrier's invoices and their items, from where its last sync stopped.",
  input: { invoice_store: invoiceStore, tw_einvoice: twEinvoice, ...batchInputs, overlap_days: overlapDays },
});

export async function main(
  invoice_store: InvoiceStore,
  tw_einvoice: TwEinvoice,
  ids: string[],
  dry_run: boolean = false,
  concurrency: number = 10,
  request_timeout: number = 20,
  run?: { id: string; started_at: string },
  overlap_days: number = 14,
): Promise<BatchResult> {
  const args = { invoice_store, tw_einvoice, ids, dry_run, concurrency, request_timeout, run, overlap_days };
  return runScript(form, args, async (input) => {
    const result = await batchStep(BOUND_CARRIERS, input, syncCarriers(input.overlap_days, carrierPeriods));
    if (!input.dry_run) await withStore(input.invoice_store, (store) => enterAfterSync(store, input.ids));
    return result;
  });
}
