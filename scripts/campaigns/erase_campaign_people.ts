import { type Purged, purgeCampaign } from "../lib/campaigns/purge.ts";
import { campaignName } from "../lib/campaigns/store.ts";
import { flag } from "../lib/platform/fields.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import type { Report } from "../lib/platform/report.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";
import { refuseUnknownInputs } from "../lib/verify/people/request.ts";

export const form = defineForm({
  summary: "Step: erase a campaign's people",
  description: "Removes names and contact details from a campaign's records for good. Its counts and draws stay.",
  input: {
    invoice_store: invoiceStore,
    campaign: campaignName,
    winners: flag("Erase the winners too, once their prizes have gone out."),
    dry_run: flag("Count what would be erased, but change nothing. A purge cannot be undone."),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  campaign: string,
  winners: boolean = false,
  dry_run: boolean = false,
): Promise<Purged & Report> {
  return runScript(form, { invoice_store, campaign, winners, dry_run }, async (input) => {
    await refuseUnknownInputs("purge_campaign", form);
    return withStore(input.invoice_store, (store) => purgeCampaign(store, input));
  });
}
