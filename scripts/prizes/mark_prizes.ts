import { markPrizes, type PrizeSummary } from "../lib/lottery/mark.ts";
import { draw as drawSchema } from "../lib/lottery/prizes.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import type { Report } from "../lib/platform/report.ts";
import { dryRun } from "../lib/queue/inputs.ts";
import { APPROVED_INVOICES, openQueue } from "../lib/records/context.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { refuseMissingCollection } from "../lib/records/shape.ts";
import { withStore } from "../lib/records/store.ts";

export const form = defineForm({
  summary: "Step: mark the prizes of a term",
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
      return markPrizes(await openQueue(store, APPROVED_INVOICES, { dryRun: input.dry_run }), input.draw);
    }),
  );
}
