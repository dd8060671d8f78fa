import * as z from "zod";
import { openCampaignNamed } from "../lib/campaigns/store.ts";
import type { Account } from "../lib/ministry/tw_einvoice.resource.ts";
import { raiseAlert, resolveAlert } from "../lib/platform/alerts.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { safeError } from "../lib/platform/secrets.ts";
import { leftToStore, openHeld, sealHeld, tryLater } from "../lib/verify/intake/held.ts";
import { carrierIntake, invoiceIntake, invoicesIntake } from "../lib/verify/intake/intakes.ts";
import { INTAKE_NAMES, type Request, readResource } from "../lib/verify/intake/receive.ts";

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
    let opened: { request: Request; account: Account } | undefined;
    try {
      const account = await readResource("tw_einvoice");
      opened = { request: await openHeld(input.sealed, account), account };
      const stored = await intake.take(opened.request, { invoice_store: await readResource("invoice_store") });
      await resolveAlert("held requests", "Held submissions are being stored again.");
      return stored;
    } catch (error) {
      const { message } = safeError(error);
      let { sealed } = input;
      if (opened) {
        const left = leftToStore(opened.request, error);
        if (!left) return { error: message };
        sealed = await sealHeld(left, opened.account);
      }
      await tryLater(input.flow, sealed, input.since);
      await raiseAlert("held requests", `Submissions cannot be stored, and are held for a week: ${message}`);
      throw error;
    }
  });
}
