import * as z from "zod";
import { ruleInputs } from "../lib/campaigns/rule_inputs.ts";
import { type Saved, saveCampaign } from "../lib/campaigns/save.ts";
import { flag } from "../lib/platform/fields.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import type { Report } from "../lib/platform/report.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { withStore } from "../lib/records/store.ts";

export const form = defineForm({
  summary: "Step: store a campaign's rules and judge its records again",
  description: "Stores the rules as a new version, and judges the campaign's records from what is known, with no call.",
  input: {
    invoice_store: invoiceStore,
    name: z
      .string()
      .trim()
      .max(100)
      .describe("What submissions and other flows call the campaign, such as spring-tea."),
    ...ruleInputs,
    dry_run: flag("Report what these rules would change, but save nothing."),
  },
});

export async function main(
  invoice_store: InvoiceStore,
  name: string,
  purchase_from?: string,
  purchase_to?: string,
  register_until?: string,
  sellers: string[] = [],
  items: string[] = [],
  exclude_items: string[] = [],
  min_amount?: number,
  min_quantity?: number,
  amount_per_entry?: number,
  max_entries_per_invoice?: number,
  max_entries_per_person?: number,
  max_invoices_per_person_per_day?: number,
  carriers: boolean = false,
  dry_run: boolean = false,
): Promise<Saved & Report> {
  const purchases = { purchase_from, purchase_to, sellers, items, exclude_items, min_amount, min_quantity, carriers };
  const entries = {
    amount_per_entry,
    max_entries_per_invoice,
    max_entries_per_person,
    max_invoices_per_person_per_day,
  };
  const args = { invoice_store, name, register_until, ...purchases, ...entries, dry_run };
  return runScript(form, args, ({ invoice_store, name, dry_run, ...rules }) =>
    withStore(invoice_store, (store) => saveCampaign(store, name, rules, dry_run)),
  );
}
