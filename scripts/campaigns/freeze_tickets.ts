import { type Closed, closeEntries } from "../lib/campaigns/draw_close.ts";
import { roundName, termInputs } from "../lib/campaigns/draw_rounds.ts";
import { campaignName } from "../lib/campaigns/store.ts";
import { flag } from "../lib/platform/fields.ts";
import { type FileRoot, fileRoot } from "../lib/platform/file_root.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import type { Report } from "../lib/platform/report.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";

export const form = defineForm({
  summary: "Step: freeze a round's tickets",
  description: "Stores a round's tickets and terms, once, and writes the list that the organiser publishes.",
  input: {
    invoice_store: invoiceStore,
    file_root: fileRoot,
    campaign: campaignName,
    round: roundName,
    ...termInputs,
    leave_undecided: flag("Close although records are pending or in review. They get no ticket in this round."),
    dry_run: flag("Count the tickets, and close nothing."),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  file_root: FileRoot,
  campaign: string,
  round: string,
  prizes: { name: string; count: number }[],
  seed_source: string,
  alternates: number = 0,
  registered_from?: string,
  registered_to?: string,
  repeat_winners: boolean = false,
  leave_undecided: boolean = false,
  dry_run: boolean = false,
): Promise<Closed & Report> {
  const terms = { prizes, seed_source, alternates, registered_from, registered_to, repeat_winners };
  const args = { invoice_store, file_root, campaign, round, ...terms, leave_undecided, dry_run };
  return runScript(form, args, ({ invoice_store, ...closing }) =>
    withStore(invoice_store, (store) => closeEntries(store, closing)),
  );
}
