import * as z from "zod";
import { loadCampaigns } from "../lib/campaigns/entries.ts";
import { openCampaignNamed } from "../lib/campaigns/store.ts";
import { type TwEinvoice, twEinvoice } from "../lib/ministry/tw_einvoice.resource.ts";
import { defineForm } from "../lib/platform/form.ts";
import { readInput } from "../lib/platform/input.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { invoiceIntake } from "../lib/verify/intake/intakes.ts";
import { receiveEvent, receiveInput } from "../lib/verify/intake/receive.ts";

export const form = defineForm({
  summary: "Step: store a submitted invoice and check it",
  description: "Stores it once and, if that takes no wait, checks it as check_invoice does, in the same job.",
  input: {
    invoice_store: invoiceStore,
    tw_einvoice: twEinvoice,
    submission: z.string().describe("The fields of submit_invoice, as JSON text."),
  },
});

const intake = invoiceIntake(openCampaignNamed, loadCampaigns);

// biome-ignore lint/correctness/noUnusedFunctionParameters: Windmill picks the request's format by this name
export async function preprocessor(event: object): Promise<object> {
  return receiveEvent(intake);
}

export async function main(invoice_store: InvoiceStore, tw_einvoice: TwEinvoice, submission: string): Promise<object> {
  return receiveInput(intake, submission, () => readInput(form.input, { invoice_store, tw_einvoice, submission }));
}
