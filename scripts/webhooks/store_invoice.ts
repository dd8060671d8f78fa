import * as z from "zod";
import { loadCampaigns } from "../lib/campaigns/entries.ts";
import { type TwEinvoice, twEinvoice } from "../lib/ministry/tw_einvoice.resource.ts";
import { defineForm } from "../lib/platform/form.ts";
import { PENDING_INVOICES } from "../lib/records/context.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";
import { checkInvoices } from "../lib/verify/check.ts";
import { type Answer, answer, checkAtOnce } from "../lib/verify/intake/answer.ts";
import { readFields } from "../lib/verify/intake/fields.ts";
import { readInvoiceSubmission } from "../lib/verify/intake/invoice_submission.ts";
import { storeOnce } from "../lib/verify/intake/submissions.ts";

export const form = defineForm({
  summary: "Store a submitted invoice and check it",
  description: "Stores it once and, if it is due, checks it as check_invoice does, in the same job.",
  input: {
    invoice_store: invoiceStore,
    tw_einvoice: twEinvoice,
    submission: z.string().describe("The fields of submit_invoice, as JSON text."),
  },
});

export async function main(invoice_store: InvoiceStore, tw_einvoice: TwEinvoice, submission: string): Promise<Answer> {
  return answer(form, { invoice_store, tw_einvoice, submission }, (input) => {
    const invoice = readInvoiceSubmission(readFields(input.submission));
    return withStore(input.invoice_store, async (store) => {
      invoice.checkDate(store.now());
      const record = await storeOnce(store, invoice);
      return checkAtOnce(store, input.tw_einvoice, PENDING_INVOICES, record, checkInvoices(loadCampaigns));
    });
  });
}
