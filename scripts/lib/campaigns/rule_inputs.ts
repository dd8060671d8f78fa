// A campaign's rules as `save_campaign` takes and stores them.

import * as z from "zod";
import { folded } from "../ministry/typed_text.ts";
import { startOfDay } from "../platform/calendar.ts";
import { InputError } from "../platform/errors.ts";
import { count, day, flag } from "../platform/fields.ts";
import { moment, readMoment } from "./moments.ts";

const MOST_ENTRIES = 1_000_000;

export function isTaxId(seller: string): boolean {
  return /^\d{8}$/.test(seller);
}

function nameParts(help: string): z.ZodDefault<z.ZodArray<z.ZodType<string, string>>> {
  // A tax id in JSON is often a number.
  const text = z.coerce
    .string<string>()
    .trim()
    .max(200)
    .refine((part) => !/^(null|\[object Object\])$/.test(part), "must be text")
    .refine((part) => !/[、，\n\t]/.test(part), "holds several names. Give each as an item of its own");
  return z
    .array(text, 'must be a list, such as ["綠茶"]')
    .max(20_000)
    .overwrite((parts) => [...new Set(parts.filter(folded))])
    .default([])
    .describe(help);
}

function positive(help: string): z.ZodOptional<z.ZodNumber> {
  return z.number().min(0).max(1e12).describe(help).optional();
}

export const ruleInputs = {
  purchase_from: day("The first day of sale that counts, as YYYY-MM-DD.").optional(),
  purchase_to: day("The last day of sale that counts, as YYYY-MM-DD.").optional(),
  register_until: moment("When registration closes in Taipei: 2027-03-31 18:00, or a day to its end.").optional(),
  sellers: nameParts("Tax ids of eight digits, or parts of sellers' names. Empty: any shop."),
  items: nameParts("Parts of the item names that count. Case, width and spaces do not matter. Empty: any item."),
  exclude_items: nameParts("Parts of item names that never count, such as 菸."),
  min_amount: positive("The least that the items that count must cost on one invoice, in NT$."),
  min_quantity: positive("The least number of items that count on one invoice."),
  amount_per_entry: positive("One entry for each such amount, rounded down. Empty: one entry an invoice."),
  max_entries_per_invoice: count("The most entries that one invoice gets.", MOST_ENTRIES).optional(),
  max_entries_per_person: count("The most entries that one person gets in all.", MOST_ENTRIES).optional(),
  max_invoices_per_person_per_day: count("The most invoices of one day of sale for a person.", MOST_ENTRIES).optional(),
  carriers: flag("Enter the invoices of bound carriers by themselves."),
};

export type Rules = z.output<z.ZodObject<typeof ruleInputs>>;

export function capsPeople(rules: Rules): boolean {
  return rules.max_entries_per_person !== undefined || rules.max_invoices_per_person_per_day !== undefined;
}

/** Refuses rules that no invoice could meet, or that cannot mean what they say. */
export function refuseContradictions(rules: Rules): void {
  const { purchase_from: from, purchase_to: to, register_until: until } = rules;
  if (from && to && from > to) throw new InputError("purchase_from", `${from} is after purchase_to, ${to}`);
  if (from && until && Number(readMoment(until)?.last) < Number(startOfDay("Taipei", from))) {
    throw new InputError("register_until", `${until} is before purchase_from, ${from}`);
  }
  if (rules.amount_per_entry !== undefined && rules.amount_per_entry < 1) {
    throw new InputError("amount_per_entry", "must be at least 1. Leave it empty for one entry an invoice");
  }
  const exclusions = rules.exclude_items.map(folded);
  for (const item of rules.items) {
    const name = folded(item);
    const exclusion = rules.exclude_items[exclusions.findIndex((part) => name.includes(part))];
    if (exclusion) throw new InputError("items", `"${item}" can never count, since exclude_items has "${exclusion}"`);
  }
  const mistyped = rules.sellers.find((seller) => /^[\d,;.-]{6,}$/.test(folded(seller)) && !isTaxId(folded(seller)));
  if (mistyped) {
    throw new InputError(
      "sellers",
      `"${mistyped}" is not one tax id. A tax id has eight digits, leading zeros included`,
    );
  }
}
