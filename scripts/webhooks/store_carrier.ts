import * as z from "zod";
import { type TwEinvoice, twEinvoice } from "../lib/ministry/tw_einvoice.resource.ts";
import { secret } from "../lib/platform/fields.ts";
import { defineForm } from "../lib/platform/form.ts";
import { PENDING_CARRIERS } from "../lib/records/context.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";
import { checkCarriers } from "../lib/verify/carriers/check.ts";
import { secretKeyOf } from "../lib/verify/carriers/codes.ts";
import { type Answer, answer, checkAtOnce } from "../lib/verify/intake/answer.ts";
import { openCarrierFields, readCarrierSubmission } from "../lib/verify/intake/carrier_submission.ts";
import { storeOnce } from "../lib/verify/intake/submissions.ts";
import { wipeSoon } from "../lib/verify/intake/wipe.ts";

export const form = defineForm({
  summary: "Store a submitted carrier and validate it",
  description: "Stores it once, with its code encrypted, and checks it as validate_carrier does, in the same job.",
  input: {
    invoice_store: invoiceStore,
    tw_einvoice: twEinvoice,
    submission: z.string().describe("The fields of bind_carrier, as JSON text."),
    verification_code: secret("The verification code, if it is not among the fields.").optional(),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  tw_einvoice: TwEinvoice,
  submission: string,
  verification_code?: string,
): Promise<Answer> {
  // Without the preprocessor and without a password field, the run's arguments hold the code as it was typed.
  const wiping = wipeSoon(!verification_code && String(submission).includes('"verification_code"'));
  return answer(form, { invoice_store, tw_einvoice, submission, verification_code }, async (input) => {
    const secretKey = secretKeyOf(input.invoice_store);
    const fields = await openCarrierFields(input.submission, secretKey);
    const code = input.verification_code ?? fields.verification_code;
    const carrier = await readCarrierSubmission({ ...fields, verification_code: code }, secretKey);
    return withStore(input.invoice_store, async (store) =>
      checkAtOnce(store, input.tw_einvoice, PENDING_CARRIERS, await storeOnce(store, carrier), checkCarriers),
    );
  }).finally(() => wiping);
}
