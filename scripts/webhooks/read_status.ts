import * as z from "zod";
import { defineForm } from "../lib/platform/form.ts";
import { readInput } from "../lib/platform/input.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { type PublicStatus, publicStatusOf } from "../lib/records/public_status.ts";
import { recordById, withStore } from "../lib/records/store.ts";
import { type Refusal, refusal } from "../lib/verify/intake/answer.ts";
import { exactText, readFields, required } from "../lib/verify/intake/fields.ts";

export const form = defineForm({
  summary: "Step: read a record's status",
  description: "Gives the status and reason of one invoice or carrier, and nothing that its owner typed.",
  input: { invoice_store: invoiceStore, request: z.string().describe('JSON text such as {"id": "…"}.') },
});

export async function main(invoice_store: InvoiceStore, request: string): Promise<PublicStatus | Refusal> {
  try {
    const input = readInput(form.input, { invoice_store, request });
    const id = required("id", exactText(readFields(input.request), "id", 500)).trim();
    return await withStore(input.invoice_store, async (store) => publicStatusOf(store, await recordById(store, id)));
  } catch (error) {
    return refusal(error);
  }
}
