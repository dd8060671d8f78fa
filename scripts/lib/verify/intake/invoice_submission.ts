import { type QrProof, readLeftQr } from "../../ministry/qr.ts";
import { readDate } from "../../ministry/typed_date.ts";
import { type Invoice, readInvoice, readNumber, readRandom, valuesOf } from "../../ministry/typed_invoice.ts";
import { narrow } from "../../ministry/typed_text.ts";
import { compactDay, DAY_MS, dayIn } from "../../platform/calendar.ts";
import { InputError } from "../../platform/errors.ts";
import { exactText, type Fields, readSubmitter, readValue } from "./fields.ts";
import type { Submission } from "./submissions.ts";

const TYPED = {
  number: ["inv_num", readNumber, "AB12345678"],
  day: ["inv_date", readDate, "YYYY-MM-DD"],
  random: ["random_number", readRandom, "the four characters on the receipt"],
} as const;

export interface InvoiceSubmission extends Submission {
  /** Refuses a date that no receipt can have yet. */
  checkDate(now: Date): void;
}

export function readInvoiceSubmission(fields: Fields): InvoiceSubmission {
  const { invoice, proof } = readValues(fields);
  const submitter = readSubmitter(fields, { name: "name", email: "email", phone: "phone" });
  const values = valuesOf(invoice);
  return {
    kind: "invoice",
    identity: `${values} ${submitter.identity}`,
    data: {
      ...submitter.stored,
      inv_num: invoice.number,
      inv_date: compactDay(invoice.day),
      random_number: invoice.random,
    },
    fantail: proof && { qr: { ...proof, of: values } },
    // The seller may have uploaded it since.
    mayChange: { reason: "not_issued", afterMs: DAY_MS },
    checkDate(now) {
      if (invoice.day > dayIn("Taipei", now)) throw new InputError(proof ? "qr" : "inv_date", "is dated in the future");
    },
    isRepeatOf(earlier) {
      const stored = readInvoice(earlier);
      if (typeof stored === "string" || valuesOf(stored) !== values) return false;
      // A record with a forged check field, sent in the owner's name, must not stand in for the owner's own.
      const { qr, receipt } = earlier.fantail ?? {};
      return !qr || !!receipt || (qr.encrypt === proof?.encrypt && qr.seller_id === proof.seller_id);
    },
  };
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
