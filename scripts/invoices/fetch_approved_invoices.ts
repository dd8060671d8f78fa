import * as z from "zod";
import { readTime } from "../lib/ministry/typed_time.ts";
import { InputError } from "../lib/platform/errors.ts";
import { day, seconds } from "../lib/platform/fields.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { fetchInputs } from "../lib/queue/inputs.ts";
import { APPROVED_INVOICES } from "../lib/records/context.ts";
import { invoiceKeyOf } from "../lib/records/copies.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { isInRange } from "../lib/verify/recheck.ts";
import { type FetchedRecords, fetchStep } from "../lib/verify/steps.ts";

export const form = defineForm({
  summary: "Step: find the approved invoices of a date range",
  description: "Gives their ids, those rechecked longest ago first, dealt into batches. It calls no one.",
  input: {
    invoice_store: invoiceStore,
    date_from: day("The first invoice date, as YYYY-MM-DD. Empty: from the earliest.").optional(),
    date_to: day("The last invoice date, as YYYY-MM-DD. Empty: up to the latest.").optional(),
    skip_rechecked_within: seconds("Leave out invoices that were rechecked in the last this many seconds.")
      .max(1e9)
      .default(0),
    ...fetchInputs,
    rechecked_since: z
      .string()
      .refine((text) => readTime(text).length === 1, "must be one time, such as 2026-03-01 09:00")
      .optional()
      .describe("Leave out invoices that were rechecked since this time. Without a zone, it is Taipei's."),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  date_from?: string,
  date_to?: string,
  skip_rechecked_within: number = 0,
  dry_run: boolean = false,
  limit: number = 5000,
  batch_size: number = 5000,
  parallelism: number = 2,
  concurrency?: number,
  rechecked_since?: string,
): Promise<FetchedRecords> {
  const range = { date_from, date_to, skip_rechecked_within, rechecked_since };
  return runScript(form, { invoice_store, ...range, dry_run, limit, batch_size, parallelism, concurrency }, (input) => {
    if (input.date_from && input.date_to && input.date_from > input.date_to) {
      throw new InputError("date_from", "is after date_to");
    }
    const since = readTime(input.rechecked_since);
    return fetchStep(APPROVED_INVOICES, input, async ({ run, store }) => ({
      projection: store.project(["inv_num", "inv_date"]),
      sift: (records) => records.filter((record) => isInRange(record, input)),
      keyOf: invoiceKeyOf,
      doneAfter: new Date(Math.min(Number(run.started_at) - input.skip_rechecked_within * 1000, ...since)),
    }));
  });
}
