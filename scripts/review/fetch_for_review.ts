import * as z from "zod";
import { count } from "../lib/platform/fields.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import type { Report } from "../lib/platform/report.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { refuseMissingCollection, withStore } from "../lib/records/store.ts";
import { listForReview, type ReviewList } from "../lib/verify/review/list.ts";

export const form = defineForm({
  summary: "List the records that need a person",
  description: "Invoices and carriers that fantail would not decide, each with the reason. It changes nothing.",
  input: {
    invoice_store: invoiceStore,
    reason: z.string().trim().optional().describe("List only records with this reason, such as other_date."),
    limit: count("The most records to list.", 2000).default(100),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  reason?: string,
  limit: number = 100,
): Promise<ReviewList & Report> {
  return runScript(form, { invoice_store, reason, limit }, (input) =>
    withStore(input.invoice_store, async (store) => {
      await refuseMissingCollection(store);
      return listForReview(store, input.limit, input.reason);
    }),
  );
}
