import * as z from "zod";
import type { FileRoot } from "../lib/resources/file_root.ts";
import type { InvoiceStore } from "../lib/resources/invoice_store.ts";
import type { SeoulOpenData } from "../lib/resources/seoul_open_data.ts";
import type { TwEinvoice } from "../lib/resources/tw_einvoice.ts";
import { defineForm, runScript } from "../lib/script/form.ts";
import type { Report } from "../lib/script/report.ts";
import { checkSetup, type Setup } from "../lib/setup/findings.ts";

/** Taken as it is, so that what is wrong with one resource is reported beside the others. */
function anyResource(type: string): z.ZodType {
  return z
    .looseObject({})
    .meta({ description: `Empty: f/fantail/${type}, which the flows use.`, format: `resource-${type}` })
    .optional();
}

export const form = defineForm({
  summary: "Check the set-up",
  description: "Tries each resource that exists, and says what is wrong and how to mend it. It changes no record.",
  input: {
    invoice_store: anyResource("invoice_store"),
    tw_einvoice: anyResource("tw_einvoice"),
    seoul_open_data: anyResource("seoul_open_data"),
    file_root: anyResource("file_root"),
  },
});

export async function main(
  invoice_store?: InvoiceStore,
  tw_einvoice?: TwEinvoice,
  seoul_open_data?: SeoulOpenData,
  file_root?: FileRoot,
): Promise<Setup & Report> {
  return runScript(form, { invoice_store, tw_einvoice, seoul_open_data, file_root }, checkSetup);
}
