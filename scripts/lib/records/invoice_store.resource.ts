import * as z from "zod";
import { day, resource, secret, unknownKey } from "../platform/fields.ts";
import { FIELDS, type Field, pathsOf, problemWith } from "./fields.ts";

function statusWords(meaning: string, word: string): z.ZodDefault<z.ZodString> {
  const help = `The stored status word for ${meaning}. Separate several with commas; the first is written.`;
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

const fields = z
  .record(z.string(), z.string().trim())
  .check(({ value, issues }) => {
    const unknown = Object.keys(value).find((key) => !FIELDS.includes(key as Field));
    const message = unknown === undefined ? problemWith(pathsOf(value)) : unknownKey(unknown, FIELDS);
    if (message) issues.push({ code: "custom", input: value, message });
  })
  .describe(
    'Where your documents keep what fantail reads and writes, as dotted paths, such as {"random_number": "data.randomNumber"}. ' +
      `The names are ${FIELDS.join(", ")}. With "tag": "", every document is an invoice.`,
  );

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
  fields: fields.optional(),
  invoice_tag: z.string().default("invoice_paper").describe("The tag of an invoice's record."),
  carrier_tag: z.string().default("carrier").describe("The tag of a carrier's record."),
});

export type InvoiceStore = z.input<typeof invoiceStore>;
export type StoreSettings = z.output<typeof invoiceStore>;
