import * as z from "zod";
import { pokeWinningNumbers } from "../lib/lottery/winning_numbers.ts";
import { termBefore } from "../lib/ministry/term.ts";
import { type TwEinvoice, twEinvoice } from "../lib/ministry/tw_einvoice.resource.ts";
import { narrow } from "../lib/ministry/typed_text.ts";
import { defineForm } from "../lib/platform/form.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { runCheck } from "../lib/sensor/poke.ts";
import type { Poke } from "../lib/sensor/rules.ts";

const REQUEST_TIMEOUT_S = 20;

export const form = defineForm({
  summary: "Step: ask for a term's winning numbers",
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
  return runCheck(
    form,
    { invoice_store, tw_einvoice, term },
    {
      time: (given) => ({ ...given, timezone: "Asia/Taipei" }),
      check: (input, { time, limit }) =>
        pokeWinningNumbers(
          input.invoice_store,
          input.tw_einvoice,
          input.term ?? termBefore(time.hour.slice(0, 10)),
          Math.min(limit, REQUEST_TIMEOUT_S),
        ),
    },
  );
}
