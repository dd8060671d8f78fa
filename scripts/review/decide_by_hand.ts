import * as z from "zod";
import { loadCampaigns } from "../lib/campaigns/entries.ts";
import { type TwEinvoice, twEinvoice } from "../lib/ministry/tw_einvoice.resource.ts";
import { OutageError } from "../lib/platform/errors.ts";
import { flag } from "../lib/platform/fields.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import type { Report } from "../lib/platform/report.ts";
import { dryRun } from "../lib/queue/inputs.ts";
import { PENDING_INVOICES } from "../lib/records/context.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";
import { checkInvoices } from "../lib/verify/check.ts";
import { decideByHand, type Reviewed, reportOnReview } from "../lib/verify/review/decide.ts";
import { ACTIONS, readCorrection } from "../lib/verify/review/decision.ts";
import { checkOne } from "../lib/verify/steps.ts";

const correction = (what: string): z.ZodOptional<z.ZodString> =>
  z.string().trim().max(200).optional().describe(`The right ${what}, for one invoice. It is then checked with it.`);

export const form = defineForm({
  summary: "Step: write a reviewer's decision",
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
    only_reason: z
      .string()
      .trim()
      .optional()
      .describe("Only records with this reason. Alone, it takes all that have it."),
    note: z.string().trim().max(1000).optional().describe("Why. It is kept in each record's history."),
    inv_num: correction("invoice number"),
    inv_date: correction("date of sale"),
    random_number: correction("random number"),
    dry_run: dryRun,
    tw_einvoice: twEinvoice.optional(),
    only_in_review: flag("Pass over records that no longer need a person, such as one that a colleague just decided."),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  action: "requeue" | "reject" | "approve",
  ids: string[] = [],
  run_id?: string,
  only_reason?: string,
  note?: string,
  inv_num?: string,
  inv_date?: string,
  random_number?: string,
  dry_run: boolean = false,
  tw_einvoice?: TwEinvoice,
  only_in_review: boolean = false,
): Promise<Reviewed & Report> {
  const args = { invoice_store, action, ids, run_id, only_reason, note, inv_num, inv_date, random_number, dry_run };
  return runScript(form, { ...args, tw_einvoice, only_in_review }, (input) => {
    const review = { ...input, ids: input.ids.filter(Boolean) };
    const corrected = readCorrection(review);
    return withStore(input.invoice_store, async (store) => {
      const reviewed = await decideByHand(store, loadCampaigns, { ...review, corrected });
      if (!corrected || input.action !== "approve" || input.dry_run || !input.tw_einvoice) {
        return reportOnReview(input.action, reviewed);
      }
      // It is the ministry that approves a corrected record. If it is down, the next run asks.
      const check = {
        tw_einvoice: input.tw_einvoice,
        id: review.ids[0] as string,
        dry_run: false,
        request_timeout: 20,
      };
      const { id, status, reason } = await checkOne(store, PENDING_INVOICES, check, checkInvoices(loadCampaigns)).catch(
        (error) => {
          if (error.name !== OutageError.name) throw error;
          return { id: check.id, status: "pending", reason: null };
        },
      );
      return reportOnReview(input.action, {
        ...reviewed,
        counts: [{ status, reason, count: 1 }],
        records: [{ id, status, reason }],
      });
    });
  });
}
