import { draw as drawSchema } from "../lib/einvoice/prizes.ts";
import { markPrizes, type PrizeSummary } from "../lib/invoices/prizes.ts";
import { APPROVED_INVOICES } from "../lib/invoices/recheck.ts";
import { dryRun } from "../lib/queue/inputs.ts";
import { type InvoiceStore, invoiceStore } from "../lib/resources/invoice_store.ts";
import { defineForm, runScript } from "../lib/script/form.ts";
import type { Report } from "../lib/script/report.ts";
import { openDesk } from "../lib/store/desk.ts";
import { refuseMissingCollection, withStore } from "../lib/store/store.ts";

export const form = defineForm({
  summary: "Mark the prizes of a term",
  description: "Gives each approved invoice of the term its prize and amount, under fantail.prize. It calls no one.",
  input: {
    invoice_store: invoiceStore,
    draw: drawSchema.describe("The winning numbers: the value that poke_winning_numbers hands on."),
    dry_run: dryRun,
  },
});

export async function main(
  invoice_store: InvoiceStore,
  draw: object,
  dry_run: boolean = false,
): Promise<PrizeSummary & Report> {
  return runScript(form, { invoice_store, draw, dry_run }, (input) =>
    withStore(input.invoice_store, async (store) => {
      await refuseMissingCollection(store);
      return markPrizes(await openDesk(store, APPROVED_INVOICES, { dryRun: input.dry_run }), input.draw);
    }),
  );
}
