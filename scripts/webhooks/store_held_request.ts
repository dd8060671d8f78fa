import * as z from "zod";
import { openCampaignNamed } from "../lib/campaigns/store.ts";
import { raiseAlert, resolveAlert } from "../lib/platform/alerts.ts";
import { InputError } from "../lib/platform/errors.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { safeError } from "../lib/platform/secrets.ts";
import { openHeld, tryLater } from "../lib/verify/intake/held.ts";
import { carrierIntake, invoiceIntake, invoicesIntake } from "../lib/verify/intake/intakes.ts";
import { INTAKE_NAMES, readResource } from "../lib/verify/intake/receive.ts";

export const form = defineForm({
  summary: "Step: store a held request",
  description: "Tries again to store a webhook's request. While it cannot, it fails and starts its own next try.",
  input: {
    flow: z.enum(INTAKE_NAMES).describe("The flow that received it."),
    sealed: z.string().describe("The request, encrypted."),
    since: z.number().describe("When it was first held, in milliseconds since 1970."),
  },
});

export async function main(
  flow: "submit_invoice" | "submit_invoices" | "bind_carrier",
  sealed: string,
  since: number,
): Promise<object> {
  return runScript(form, { flow, sealed, since }, async (input) => {
    const intake = {
      submit_invoice: invoiceIntake(openCampaignNamed),
      submit_invoices: invoicesIntake(openCampaignNamed),
      bind_carrier: carrierIntake,
    }[input.flow];
    let isAcknowledged = true;
    try {
      const request = await openHeld(input.sealed, await readResource("tw_einvoice"));
      isAcknowledged = request.isAcknowledged;
      const stored = await intake.take(request, { invoice_store: await readResource("invoice_store") });
      await resolveAlert("held requests", "Held submissions are being stored again.");
      return stored;
    } catch (error) {
      const { message } = safeError(error);
      // Its sender was told to send it again, and hears this refusal then.
      if (error instanceof InputError && !isAcknowledged) return { error: message };
      await tryLater(input.flow, input.sealed, input.since);
      await raiseAlert("held requests", `Submissions cannot be stored, and are held for a week: ${message}`);
      throw error;
    }
  });
}
