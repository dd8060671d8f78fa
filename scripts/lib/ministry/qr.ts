import { dayOf } from "../platform/calendar.ts";
import { InputError } from "../platform/errors.ts";
import { ROC_OFFSET } from "./term.ts";
import type { Invoice } from "./typed_invoice.ts";
import { narrow } from "./typed_text.ts";

/** What a lookup with `type=QRCode` needs beside the invoice's values. */
export interface QrProof {
  encrypt: string;
  seller_id: string;
}

const CHECK_FIELD_LENGTH = 24;

// Number, date, random number, two amounts, buyer, seller, check field. Scanners may put junk in front. The year is
// the ROC's, but one chain prints the Western one.
const LEFT_CODE =
  /([A-Z]{2}\d{8})(20\d\d|[01]\d\d)(\d\d)(\d\d)([0-9A-Z]{4})[0-9A-Fa-f]{16}\d{8}(\d{8})([A-Za-z0-9+/= ]{23,}[A-Za-z0-9+/=])/;

/** A code whose check field is not the standard's gives no proof, and is looked up as typed values are. */
export function readLeftQr(scanned: string): { invoice: Invoice; proof?: QrProof } {
  const text = narrow(scanned);
  const match = LEFT_CODE.exec(text);
  if (!match) {
    const isRightCode = text.trimStart().startsWith("**");
    throw new InputError("qr", isRightCode ? "is the right-hand code; scan the left one" : "is not a left QR code");
  }
  const [, number = "", year, month, date, random = "", seller_id = "", checkField = ""] = match;
  const offset = year?.length === 3 ? ROC_OFFSET : 0;
  const day = Number(year) > 0 ? dayOf(Number(year) + offset, Number(month), Number(date)) : undefined;
  if (!day) throw new InputError("qr", "holds a date that does not exist");
  const invoice = { number, day, random };
  if (checkField.length !== CHECK_FIELD_LENGTH) return { invoice };
  // Base64 has no spaces: these were "+" before a form post.
  return { invoice, proof: { encrypt: checkField.replaceAll(" ", "+"), seller_id } };
}
