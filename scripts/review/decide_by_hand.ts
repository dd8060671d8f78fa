import * as z from "zod";
import { defineForm, runScript } from "../lib/platform/form.ts";
import type { Report } from "../lib/platform/report.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";
import { ACTIONS, decideByHand, type Reviewed } from "../lib/verify/review/decide.ts";

export const form = defineForm({
  summary: "Approve, reject or requeue records",
  description: "Decides records by hand, and records who did. No invoice is approved twice, by hand either.",
  input: {
    invoice_store: invoiceStore,
    action: z.enum(ACTIONS).describe("Requeue sets records back to pending, to be checked afresh."),
    ids: z
      .array(z.string().trim().max(500))
      .max(10_000)
      .default([])
      .describe("The records' ids, as the review list shows them."),
    run_id: z.string().trim().optional().describe("In place of ids: every record whose verdict is from this run."),
    only_reason: z.string().trim().optional().describe("Leave out records with any other reason."),
    note: z.string().trim().max(1000).optional().describe("Why. It is kept in each record's history."),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  action: "requeue" | "reject" | "approve",
  ids: string[] = [],
  run_id?: string,
  only_reason?: string,
  note?: string,
): Promise<Reviewed & Report> {
  return runScript(form, { invoice_store, action, ids, run_id, only_reason, note }, (input) =>
    withStore(input.invoice_store, (store) => decideByHand(store, { ...input, ids: input.ids.filter(Boolean) })),
  );
}
