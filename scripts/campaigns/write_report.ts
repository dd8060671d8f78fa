import { type CampaignReport, campaignReport } from "../lib/campaigns/report.ts";
import { campaignName } from "../lib/campaigns/store.ts";
import { type TwEinvoice, twEinvoice } from "../lib/ministry/tw_einvoice.resource.ts";
import { flag } from "../lib/platform/fields.ts";
import { type FileRoot, fileRoot } from "../lib/platform/file_root.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { pathField } from "../lib/platform/paths.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";

export const form = defineForm({
  summary: "Step: count a campaign and draw its page",
  description: "Adds up a campaign's invoices. It reads the ministry's rate to time the backlog, and makes no call.",
  input: {
    invoice_store: invoiceStore,
    tw_einvoice: twEinvoice,
    campaign: campaignName,
    path: pathField("Also save the page under file_root, as a file that ends in .html.").optional(),
    overwrite: flag("Replace the file if it exists."),
    file_root: fileRoot.optional(),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  tw_einvoice: TwEinvoice,
  campaign: string,
  path?: string,
  overwrite: boolean = false,
  file_root?: FileRoot,
): Promise<CampaignReport> {
  return runScript(form, { invoice_store, tw_einvoice, campaign, path, overwrite, file_root }, (input) =>
    withStore(input.invoice_store, (store) => campaignReport(store, input.tw_einvoice.requests_per_second, input)),
  );
}
