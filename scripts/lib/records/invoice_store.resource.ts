import * as z from "zod";
import { day, resource, secret } from "../platform/fields.ts";

function statusWords(meaning: string, word: string): z.ZodDefault<z.ZodString> {
  const help = `The word in data.gov.status for ${meaning}. Separate several with commas; the first is written.`;
  return z.string().trim().default(word).describe(help);
}

export const DEFAULT_STATUS_WORDS = {
  pending: "審查中",
  approved: "審核通過",
  rejected: "審核失敗",
  bound: "綁定成功",
  failed: "綁定失敗",
  needs_review: "待人工審核",
};

export const invoiceStore = resource("invoice_store", "The MongoDB collection that holds invoices and carriers.", {
  uri: secret(
    "The connection string, such as mongodb+srv://user:password@host.",
    z
      .string()
      .trim()
      .regex(/^mongodb(\+srv)?:\/\//, "must start with mongodb:// or mongodb+srv://"),
  ),
  database: z.string().trim().default("invoice").describe("The database's name."),
  collection: z.string().trim().default("Data").describe("The collection that your intake forms write to."),
  secret_key: secret("The secret that carriers' verification codes are encrypted with. Carriers only.").optional(),
  invoice_date_from: day("The campaign's first day, as YYYY-MM-DD. Earlier invoices are rejected.").optional(),
  invoice_date_to: day("The campaign's last day, as YYYY-MM-DD. Later invoices are rejected.").optional(),
  status_pending: statusWords("a record that waits to be checked", DEFAULT_STATUS_WORDS.pending),
  status_approved: statusWords("an approved invoice", DEFAULT_STATUS_WORDS.approved),
  status_rejected: statusWords("a rejected invoice", DEFAULT_STATUS_WORDS.rejected),
  status_bound: statusWords("a bound carrier", DEFAULT_STATUS_WORDS.bound),
  status_failed: statusWords("a carrier that failed", DEFAULT_STATUS_WORDS.failed),
  status_needs_review: statusWords("a record that needs a person", DEFAULT_STATUS_WORDS.needs_review),
});

export type InvoiceStore = z.input<typeof invoiceStore>;
export type StoreSettings = z.output<typeof invoiceStore>;
