import * as z from "zod";
import { type InvoiceStore, invoiceStore } from "../lib/resources/invoice_store.ts";
import { listForReview, type ReviewList } from "../lib/review/list.ts";
import { count } from "../lib/script/fields.ts";
import { defineForm, runScript } from "../lib/script/form.ts";
import type { Report } from "../lib/script/report.ts";
import { refuseMissingCollection, withStore } from "../lib/store/store.ts";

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
