import { type QrProof, readLeftQr } from "../../ministry/qr.ts";
import { readDate } from "../../ministry/typed_date.ts";
import { type Invoice, readInvoice, readNumber, readRandom, valuesOf } from "../../ministry/typed_invoice.ts";
import { folded, narrow, storedText } from "../../ministry/typed_text.ts";
import { compactDay, dayIn } from "../../platform/calendar.ts";
import { InputError } from "../../platform/errors.ts";
import { byAge } from "../../records/age.ts";
import { ANY_SPELLING } from "../../records/indexes.ts";
import { namedPerson, PERSON_FIELDS } from "../../records/person.ts";
import type { StoredRecord } from "../../records/record.ts";
import type { Store } from "../../records/store.ts";
import { asTyped, type Details, exactText, type Fields, readDetails, readValue } from "./fields.ts";
import { isSamePerson, keyOf, type Submission, whole } from "./submissions.ts";

const TYPED = {
  number: ["inv_num", readNumber, "AB12345678"],
  day: ["inv_date", readDate, "YYYY-MM-DD"],
  random: ["random_number", readRandom, "the four characters on the receipt"],
} as const;
const VALUE_FIELDS = ["inv_num", "inv_date", "random_number"] as const;

export const INVOICE_FIELDS = [...VALUE_FIELDS, "qr", ...PERSON_FIELDS, "campaign"];

/** Gives a saved campaign's own spelling of its name, and throws an InputError for any other. */
export type CampaignLookup = (store: Store, name: string) => Promise<{ name: string }>;

export function typedCampaign(fields: Fields): string | undefined {
  return exactText(fields, "campaign", 100)?.trim();
}

/** `campaign` is the saved name of the one that the fields name. */
export function readInvoiceSubmission(fields: Fields, campaign: string | undefined, now: Date): Submission {
  const { invoice, proof } = readValues(fields);
  if (invoice.day > dayIn("Taipei", now)) throw new InputError(proof ? "qr" : "inv_date", "is dated in the future");
  return new InvoiceSubmission(valuesOf(invoice), asStored(invoice), readDetails(fields), campaign, proof);
}

/** A submission that did not pass. Its check then rejects it or hands it to a person, as for a team's own form. */
export function invoiceAsTyped(fields: Fields, campaign: string | undefined): Submission {
  const details = asTyped(fields, PERSON_FIELDS);
  try {
    const { invoice, proof } = readValues(fields);
    return new InvoiceSubmission(valuesOf(invoice), asStored(invoice), details, campaign, proof);
  } catch {
    const values = asTyped(fields, VALUE_FIELDS);
    return new InvoiceSubmission(valuesIn(values), values, details, campaign);
  }
}

class InvoiceSubmission implements Submission {
  readonly kind = "invoice";
  readonly key: string;
  readonly fields: Record<string, string>;
  readonly fantail: Submission["fantail"];

  constructor(
    private readonly values: string,
    stored: Record<string, string>,
    details: Details,
    campaign: string | undefined,
    proof?: QrProof,
  ) {
    this.key = keyOf(`${values}\n${campaign ?? ""}\n${namedPerson(details) ?? ""}`);
    this.fields = Object.assign(details, stored, campaign && { campaign });
    this.fantail = proof && { qr: { ...proof, of: values } };
  }

  isRepeatOf(earlier: StoredRecord): boolean {
    if (valuesIn(earlier) !== this.values) return false;
    if (folded(storedText(earlier.campaign)) !== folded(this.fields.campaign ?? "")) return false;
    if (!isSamePerson(earlier, this.fields, "user_id")) return false;
    // A record with a forged check field, sent in the owner's name, must not stand in for the owner's own.
    const [{ qr, receipt } = {}, proof] = [earlier.fantail, this.fantail?.qr];
    return !qr || !!receipt || (qr.encrypt === proof?.encrypt && qr.seller_id === proof.seller_id);
  }
}

function asStored({ number, day, random }: Invoice): Record<string, string> {
  return { inv_num: number, inv_date: compactDay(day), random_number: random };
}

function valuesIn(record: Partial<Record<(typeof VALUE_FIELDS)[number], unknown>>): string {
  const invoice = readInvoice(record);
  return typeof invoice === "string" ? JSON.stringify(VALUE_FIELDS.map((name) => record[name])) : valuesOf(invoice);
}

/** Looks up the records of the submissions' numbers, whoever stored them. */
export async function invoicesAlike(
  store: Store,
  submissions: Submission[],
): Promise<(submission: Submission) => StoredRecord[]> {
  const numbers = submissions.map(({ fields }) => fields.inv_num ?? "");
  const found = await store.records
    .find({ [store.path.inv_num]: { $in: numbers.filter(Boolean) } }, { ...whole(store), collation: ANY_SPELLING })
    .toArray();
  const byNumber = new Map<string | undefined, StoredRecord[]>();
  for (const record of found.filter((each) => store.kindOf(each) === "invoice").sort(byAge)) {
    const [number] = readNumber(record.inv_num);
    byNumber.set(number, [...(byNumber.get(number) ?? []), record]);
  }
  return ({ fields }) => byNumber.get(readNumber(fields.inv_num)[0]) ?? [];
}

function readValues(fields: Fields): { invoice: Invoice; proof?: QrProof } {
  const typed = (part: keyof Invoice): string => {
    const [name, read, example] = TYPED[part];
    return readValue(fields, name, read, example);
  };
  // Unlike a stored record's, this sender can still be asked for a digit that was left out.
  const { random_number: random } = fields;
  if (typeof random === "string" && /^\d{1,3}$/.test(narrow(random).trim())) {
    throw new InputError("random_number", "must have four characters, leading zeros included");
  }
  const qr = exactText(fields, "qr", 4000);
  if (!qr) return { invoice: { number: typed("number"), day: typed("day"), random: typed("random") } };
  const scanned = readLeftQr(qr);
  for (const part of ["number", "day", "random"] as const) {
    const [name] = TYPED[part];
    if (exactText(fields, name, 200) && typed(part) !== scanned.invoice[part]) {
      throw new InputError(name, "differs from the one in qr; send one or the other");
    }
  }
  return scanned;
}
