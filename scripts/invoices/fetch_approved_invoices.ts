import { InputError } from "../lib/platform/errors.ts";
import { day, seconds } from "../lib/platform/fields.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { fetchInputs } from "../lib/queue/inputs.ts";
import { type Fetched, fetchStep } from "../lib/queue/steps.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { APPROVED_INVOICES, isInRange } from "../lib/verify/recheck.ts";

export const form = defineForm({
  summary: "Find the approved invoices of a date range",
  description: "Gives their ids, those rechecked longest ago first, dealt into batches. It calls no one.",
  input: {
    invoice_store: invoiceStore,
    date_from: day("The first invoice date, as YYYY-MM-DD. Empty: from the earliest.").optional(),
    date_to: day("The last invoice date, as YYYY-MM-DD. Empty: up to the latest.").optional(),
    skip_rechecked_within: seconds("Leave out invoices that were rechecked in the last this many seconds.")
      .max(1e9)
      .default(0),
    ...fetchInputs,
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
): Promise<Fetched> {
  const range = { date_from, date_to, skip_rechecked_within };
  return runScript(form, { invoice_store, ...range, dry_run, limit, batch_size, parallelism, concurrency }, (input) => {
    if (input.date_from && input.date_to && input.date_from > input.date_to) {
      throw new InputError("date_from", "is after date_to");
    }
    return fetchStep(APPROVED_INVOICES, input, ({ run }) => ({
      takesDate: (date) => isInRange(date, input),
      doneAfter: new Date(run.started_at.getTime() - input.skip_rechecked_within * 1000),
    }));
  });
}
