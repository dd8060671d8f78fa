import * as z from "zod";
import { termBefore } from "../lib/einvoice/term.ts";
import { narrow } from "../lib/einvoice/typed_text.ts";
import { pokeWinningNumbers } from "../lib/invoices/winning_numbers.ts";
import { type InvoiceStore, invoiceStore } from "../lib/resources/invoice_store.ts";
import { type TwEinvoice, twEinvoice } from "../lib/resources/tw_einvoice.ts";
import { defineForm, runScript } from "../lib/script/form.ts";
import { runPoke } from "../lib/sensor/poke.ts";
import type { Poke } from "../lib/sensor/rules.ts";

const REQUEST_TIMEOUT_S = 20;

export const form = defineForm({
  summary: "Ask for a term's winning numbers",
  description: "Ready once the ministry has published them.",
  input: {
    invoice_store: invoiceStore,
    tw_einvoice: twEinvoice,
    term: z
      .string()
      .overwrite((text) => narrow(text).trim())
      .regex(/^1\d\d(0[2468]|1[02])$/, "must be the ROC year and an even month: March and April 2023 are 11204")
      .optional()
      .describe("The ROC year and the even month, such as 11204. Empty: the term that ended last."),
  },
});

export async function main(invoice_store: InvoiceStore, tw_einvoice: TwEinvoice, term?: string): Promise<Poke> {
  return runScript(form, { invoice_store, tw_einvoice, term }, (input) =>
    runPoke(({ day, limit }) =>
      pokeWinningNumbers(
        input.invoice_store,
        input.tw_einvoice,
        input.term ?? termBefore(day),
        Math.min(limit, REQUEST_TIMEOUT_S),
      ),
    ),
  );
}
