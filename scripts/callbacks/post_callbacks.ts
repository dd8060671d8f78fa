import { sendCallbacks } from "../lib/callbacks/send.ts";
import { count, flag } from "../lib/platform/fields.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import type { Report } from "../lib/platform/report.ts";
import { fetchInputs, requestTimeout } from "../lib/queue/inputs.ts";
import type { Summary } from "../lib/queue/summary.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";

export const form = defineForm({
  summary: "Step: post the events that are due",
  description: "Posts each change of a record's status to the server in f/fantail/callback, signed, at least once.",
  input: {
    invoice_store: invoiceStore,
    dry_run: flag("Count the events that are due, but post none."),
    limit: fetchInputs.limit,
    concurrency: count("Posts in flight at once.", 500).default(10),
    request_timeout: requestTimeout,
  },
});

export async function main(
  invoice_store: InvoiceStore,
  dry_run: boolean = false,
  limit: number = 5000,
  concurrency: number = 10,
  request_timeout: number = 20,
): Promise<Partial<Summary> & Report> {
  return runScript(form, { invoice_store, dry_run, limit, concurrency, request_timeout }, (input) =>
    withStore(input.invoice_store, (store) => sendCallbacks(store, input)),
  );
}
