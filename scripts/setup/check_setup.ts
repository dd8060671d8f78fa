import * as z from "zod";
import type { TwEinvoice } from "../lib/ministry/tw_einvoice.resource.ts";
import { flag } from "../lib/platform/fields.ts";
import type { FileRoot } from "../lib/platform/file_root.resource.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import type { Report } from "../lib/platform/report.ts";
import type { InvoiceStore } from "../lib/records/invoice_store.resource.ts";
import { checkSetup, type Setup } from "../lib/setup/check.ts";
import type { SeoulOpenData } from "../lib/sources/seoul/seoul_open_data.resource.ts";

/** Taken as it is, so that what is wrong with one resource is reported beside the others. */
function anyResource(type: string): z.ZodType {
  return z
    .looseObject({})
    .meta({ description: `Empty: f/fantail/${type}, which the flows use.`, format: `resource-${type}` })
    .optional();
}

export const form = defineForm({
  summary: "Check the set-up",
  description: "Tries each resource that exists, and says what is wrong and how to fix it. It changes no record.",
  input: {
    invoice_store: anyResource("invoice_store"),
    tw_einvoice: anyResource("tw_einvoice"),
    seoul_open_data: anyResource("seoul_open_data"),
    file_root: anyResource("file_root"),
    test_alert: flag("Also post a test message to the alert_url of f/fantail/settings."),
  },
});

export async function main(
  invoice_store?: InvoiceStore,
  tw_einvoice?: TwEinvoice,
  seoul_open_data?: SeoulOpenData,
  file_root?: FileRoot,
  test_alert: boolean = false,
): Promise<Setup & Report> {
  return runScript(form, { invoice_store, tw_einvoice, seoul_open_data, file_root, test_alert }, checkSetup);
}
