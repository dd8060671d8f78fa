import * as z from "zod";
import { count } from "../lib/platform/fields.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import type { Report } from "../lib/platform/report.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { REASONS, type Reason } from "../lib/records/reasons.ts";
import { refuseMissingCollection } from "../lib/records/shape.ts";
import { withStore } from "../lib/records/store.ts";
import { listForReview, type ReviewList } from "../lib/verify/review/list.ts";

export const form = defineForm({
  summary: "Step: list the records that need a person",
  description: "Invoices and carriers that fantail would not decide, each with the reason. It changes nothing.",
  input: {
    invoice_store: invoiceStore,
    reason: z
      .enum(["any", ...(Object.keys(REASONS) as Reason[])])
      .default("any")
      .describe("List only records with this reason."),
    limit: count("The most records to list.", 2000).default(100),
    offset: z.number().int().min(0).default(0).describe("Records to pass over first, for the next page."),
    campaign: z.string().trim().max(100).optional().describe("List only this campaign's records."),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  reason: string = "any",
  limit: number = 100,
  offset: number = 0,
  campaign?: string,
): Promise<ReviewList & Report> {
  return runScript(form, { invoice_store, reason, limit, offset, campaign }, (input) =>
    withStore(input.invoice_store, async (store) => {
      await refuseMissingCollection(store);
      return listForReview(store, { ...input, reason: input.reason === "any" ? undefined : input.reason });
    }),
  );
}
