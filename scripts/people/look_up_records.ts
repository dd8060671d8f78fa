import * as z from "zod";
import { campaignName, campaignWithRecords, spellingsOf } from "../lib/campaigns/store.ts";
import { count } from "../lib/platform/fields.ts";
import { defineForm } from "../lib/platform/form.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { meaningOf } from "../lib/records/reasons.ts";
import { refuseMissingCollection } from "../lib/records/shape.ts";
import { withStore } from "../lib/records/store.ts";
import { type FoundRecord, findRecords } from "../lib/verify/people/find.ts";
import { runAboutPerson, sealedInput } from "../lib/verify/people/request.ts";
import { contactInputs } from "../lib/verify/people/search.ts";

export const form = defineForm({
  summary: "Step: look up records",
  description: "Lists the records that meet everything that is given, newest first, with masked contact details.",
  input: {
    invoice_store: invoiceStore,
    inv_num: z.string().max(200).optional().describe("An invoice number, such as AB-12345678."),
    ...contactInputs,
    status: z
      .enum(["pending", "approved", "rejected", "needs_review", "bound", "failed"])
      .optional()
      .describe("A status."),
    reason: z
      .string()
      .trim()
      .toLowerCase()
      .refine(meaningOf, "is not one of the reasons")
      .optional()
      .describe("A reason, such as duplicate."),
    campaign: campaignName.optional(),
    limit: count("The most records to show.", 1000).default(100),
    sealed: sealedInput,
  },
});

export async function main(
  invoice_store: InvoiceStore,
  inv_num?: string,
  user_id?: string,
  phone?: string,
  email?: string,
  status?: "pending" | "approved" | "rejected" | "needs_review" | "bound" | "failed",
  reason?: string,
  campaign?: string,
  limit: number = 100,
  sealed?: string,
): Promise<{ total: number; records: FoundRecord[] } & Report> {
  const args = { invoice_store, inv_num, user_id, phone, email, status, reason, campaign, limit, sealed };
  return runAboutPerson(form, args, async (input) => {
    const found = await withStore(input.invoice_store, async (store) => {
      await refuseMissingCollection(store);
      const campaign = input.campaign ? spellingsOf(await campaignWithRecords(store, input.campaign)) : undefined;
      return findRecords(store, { ...input, campaign });
    });
    const { total, records } = found;
    const rows = records.map(({ id, created, kind, inv_num, campaign, status, meaning, name, phone, email }) => ({
      ...{ id, created, record: inv_num ?? kind, campaign, status, why: meaning, name, phone, email },
    }));
    const shown = total > records.length ? ` These are the newest ${records.length}.` : "";
    return report(`Found ${counted(total, "record")}.${shown}`, found, [{ title: "Records", rows }]);
  });
}
