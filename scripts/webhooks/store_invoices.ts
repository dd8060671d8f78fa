import * as z from "zod";
import { openCampaignNamed } from "../lib/campaigns/store.ts";
import { defineForm } from "../lib/platform/form.ts";
import { readInput } from "../lib/platform/input.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { invoicesIntake } from "../lib/verify/intake/intakes.ts";
import { receiveEvent, receiveInput } from "../lib/verify/intake/receive.ts";

export const form = defineForm({
  summary: "Step: store a list of submitted invoices",
  description: "Stores each once, and leaves their checks to verify_invoices.",
  input: {
    invoice_store: invoiceStore,
    submission: z.string().describe("The fields of submit_invoices, as JSON text."),
  },
});

const intake = invoicesIntake(openCampaignNamed);

// biome-ignore lint/correctness/noUnusedFunctionParameters: Windmill picks the request's format by this name
export async function preprocessor(event: object): Promise<object> {
  return receiveEvent(intake);
}

export async function main(invoice_store: InvoiceStore, submission: string): Promise<object> {
  return receiveInput(intake, submission, () => readInput(form.input, { invoice_store, submission }));
}
