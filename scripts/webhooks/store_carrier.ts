import * as z from "zod";
import { type TwEinvoice, twEinvoice } from "../lib/ministry/tw_einvoice.resource.ts";
import { secret } from "../lib/platform/fields.ts";
import { defineForm } from "../lib/platform/form.ts";
import { readInput } from "../lib/platform/input.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { carrierIntake } from "../lib/verify/intake/intakes.ts";
import { receiveEvent, receiveInput } from "../lib/verify/intake/receive.ts";

export const form = defineForm({
  summary: "Step: store a submitted carrier and validate it",
  description: "Stores it once, with its code encrypted, and checks it as validate_carrier does if that takes no wait.",
  input: {
    invoice_store: invoiceStore,
    tw_einvoice: twEinvoice,
    submission: z.string().describe("The fields of bind_carrier, as JSON text."),
    verification_code: secret("The verification code, if it is not among the fields.").optional(),
  },
});

// biome-ignore lint/correctness/noUnusedFunctionParameters: Windmill picks the request's format by this name
export async function preprocessor(event: object): Promise<object> {
  return receiveEvent(carrierIntake);
}

export async function main(
  invoice_store: InvoiceStore,
  tw_einvoice: TwEinvoice,
  submission: string,
  verification_code?: string,
): Promise<object> {
  const args = { invoice_store, tw_einvoice, submission, verification_code };
  const typed = verification_code ? { verification_code } : {};
  return receiveInput(carrierIntake, submission, () => readInput(form.input, args), typed);
}
