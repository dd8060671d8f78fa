import { InputError } from "../lib/platform/errors.ts";
import { flag } from "../lib/platform/fields.ts";
import { defineForm } from "../lib/platform/form.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { refuseMissingCollection } from "../lib/records/shape.ts";
import { withStore } from "../lib/records/store.ts";
import { type Erased, erasePerson } from "../lib/verify/people/erase.ts";
import { refuseUnknownInputs, runAboutPerson, sealedInput } from "../lib/verify/people/request.ts";
import { CONTACT_FIELDS, contactInputs } from "../lib/verify/people/search.ts";

export const form = defineForm({
  summary: "Step: erase a person's records",
  description: "Removes the details from every record that has this member id, phone or email. It cannot be undone.",
  input: {
    invoice_store: invoiceStore,
    ...contactInputs,
    dry_run: flag("Count what would be erased, and change nothing."),
    sealed: sealedInput,
  },
});

export async function main(
  invoice_store: InvoiceStore,
  user_id?: string,
  phone?: string,
  email?: string,
  dry_run: boolean = false,
  sealed?: string,
): Promise<Erased & Report> {
  return runAboutPerson(form, { invoice_store, user_id, phone, email, dry_run, sealed }, async (input) => {
    if (!sealed) await refuseUnknownInputs("erase_person", form);
    const [field, other] = CONTACT_FIELDS.filter((each) => input[each]);
    if (!field || other) throw new InputError(other ?? "input", "give exactly one of user_id, phone and email");
    const erased = await withStore(input.invoice_store, async (store) => {
      await refuseMissingCollection(store);
      return erasePerson(store, field, input[field] as string, { dryRun: input.dry_run });
    });
    const summary =
      `${input.dry_run ? "Would erase" : "Erased"} the person from ${counted(erased.invoices, "invoice")}, ` +
      `${counted(erased.carriers, "carrier")} and ${counted(erased.purchases, "synced purchase")}.` +
      (erased.related > 0
        ? ` Left: ${counted(erased.related, "record")} without this ${field} but with another of their details.`
        : "");
    return report(summary, { dry_run: input.dry_run, ...erased });
  });
}
