import { loadCampaigns } from "../lib/campaigns/entries.ts";
import { type TwEinvoice, twEinvoice } from "../lib/ministry/tw_einvoice.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { batchInputs } from "../lib/queue/inputs.ts";
import type { BatchResult } from "../lib/queue/tally.ts";
import { PENDING_INVOICES } from "../lib/records/context.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { checkInvoices, graceDays } from "../lib/verify/check.ts";
import { batchStep } from "../lib/verify/steps.ts";

export const form = defineForm({
  summary: "Step: check a batch of invoices",
  description: "Asks the ministry about each invoice that is pending and due, and writes its verdict.",
  input: { invoice_store: invoiceStore, tw_einvoice: twEinvoice, ...batchInputs, not_issued_grace_days: graceDays },
});

export async function main(
  invoice_store: InvoiceStore,
  tw_einvoice: TwEinvoice,
  ids: string[],
  dry_run: boolean = false,
  concurrency: number = 10,
  request_timeout: number = 20,
  run?: { id: string; started_at: string },
  not_issued_grace_days: number = 7,
): Promise<BatchResult> {
  const args = { invoice_store, tw_einvoice, ids, dry_run, concurrency, request_timeout, run, not_issued_grace_days };
  return runScript(form, args, (input) =>
    batchStep(PENDING_INVOICES, input, checkInvoices(loadCampaigns, input.not_issued_grace_days)),
  );
}
