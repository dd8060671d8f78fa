import * as z from "zod";
import { type Exported, exportCampaign } from "../lib/campaigns/export.ts";
import { campaignName } from "../lib/campaigns/store.ts";
import { flag } from "../lib/platform/fields.ts";
import { type FileRoot, fileRoot } from "../lib/platform/file_root.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { pathField } from "../lib/platform/paths.ts";
import type { Report } from "../lib/platform/report.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";

export const form = defineForm({
  summary: "Step: write a campaign's spreadsheet",
  description: "Writes a row for each of a campaign's invoices, as CSV or xlsx.",
  input: {
    invoice_store: invoiceStore,
    file_root: fileRoot,
    campaign: campaignName,
    path: pathField("The file to write under file_root. It ends in .xlsx or .csv."),
    status: z
      .enum(["approved", "rejected", "needs_review", "pending"])
      .optional()
      .describe("Write only invoices with this status."),
    unmasked: flag("Write names, phones, emails, user ids and random numbers in full."),
    overwrite: flag("Replace the file if it exists."),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  file_root: FileRoot,
  campaign: string,
  path: string,
  status?: "approved" | "rejected" | "needs_review" | "pending",
  unmasked: boolean = false,
  overwrite: boolean = false,
): Promise<Exported & Report> {
  return runScript(form, { invoice_store, file_root, campaign, path, status, unmasked, overwrite }, (input) =>
    withStore(input.invoice_store, (store) => exportCampaign(store, input)),
  );
}
