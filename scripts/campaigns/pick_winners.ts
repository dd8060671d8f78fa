import * as z from "zod";
import { roundName } from "../lib/campaigns/draw_rounds.ts";
import { type Drawn, drawWinners } from "../lib/campaigns/draw_winners.ts";
import { campaignName } from "../lib/campaigns/store.ts";
import { type FileRoot, fileRoot } from "../lib/platform/file_root.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import type { Report } from "../lib/platform/report.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";

export const form = defineForm({
  summary: "Step: pick a round's winners",
  description: "Orders a closed round's tickets by the seed, once, and tells who holds each prize today.",
  input: {
    invoice_store: invoiceStore,
    file_root: fileRoot,
    campaign: campaignName,
    round: roundName,
    seed: z
      .string()
      .trim()
      .max(1000)
      // Whoever replays the draw types what they see.
      .refine(
        (seed) => !/[\p{C}０-９Ａ-Ｚａ-ｚ]|[^\S ]/u.test(seed),
        "holds a full-width or invisible character, which gives other winners. Type it plainly",
      )
      .describe(
        "The outcome of the round's seed_source, written exactly as promised. It cannot be changed afterwards.",
      ),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  file_root: FileRoot,
  campaign: string,
  round: string,
  seed: string,
): Promise<Drawn & Report> {
  return runScript(form, { invoice_store, file_root, campaign, round, seed }, (input) =>
    withStore(input.invoice_store, (store) => drawWinners(store, input)),
  );
}
