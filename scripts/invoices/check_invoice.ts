import { loadCampaigns } from "../lib/campaigns/entries.ts";
import { type TwEinvoice, twEinvoice } from "../lib/ministry/tw_einvoice.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { dryRun, recordId, requestTimeout } from "../lib/queue/inputs.ts";
import { PENDING_INVOICES } from "../lib/records/context.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import type { PublicStatus } from "../lib/records/public_status.ts";
import { withStore } from "../lib/records/store.ts";
import { checkInvoices, graceDays } from "../lib/verify/check.ts";
import { checkOne } from "../lib/verify/steps.ts";

export const form = defineForm({
  summary: "Check one invoice",
  description: "Asks the ministry about one record, if it is pending and due, and says where the record then stands.",
  input: {
    invoice_store: invoiceStore,
    tw_einvoice: twEinvoice,
    id: recordId,
    dry_run: dryRun,
    request_timeout: requestTimeout,
    not_issued_grace_days: graceDays,
  },
});

export async function main(
  invoice_store: InvoiceStore,
  tw_einvoice: TwEinvoice,
  id: string,
  dry_run: boolean = false,
  request_timeout: number = 20,
  not_issued_grace_days: number = 7,
): Promise<PublicStatus> {
  return runScript(form, { invoice_store, tw_einvoice, id, dry_run, request_timeout, not_issued_grace_days }, (input) =>
    withStore(input.invoice_store, (store) =>
      checkOne(store, PENDING_INVOICES, input, checkInvoices(loadCampaigns, input.not_issued_grace_days)),
    ),
  );
}
