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

// Number, ROC date, random number, two amounts, buyer, seller, check field. Scanners may put junk in front.
const LEFT_CODE =
  /([A-Z]{2}\d{8})(\d{3})(\d\d)(\d\d)([0-9A-Z]{4})[0-9A-Fa-f]{16}\d{8}(\d{8})([A-Za-z0-9+/= ]{23}[A-Za-z0-9+/=])/;

export function readLeftQr(scanned: string): { invoice: Invoice; proof: QrProof } {
  const text = narrow(scanned);
  const match = LEFT_CODE.exec(text);
  if (!match) {
    const isRightCode = text.trimStart().startsWith("**");
    throw new InputError("qr", isRightCode ? "is the right-hand code; scan the left one" : "is not a left QR code");
  }
  const [, number = "", year, month, date, random = "", seller_id = "", checkField = ""] = match;
  const day = Number(year) > 0 ? dayOf(Number(year) + ROC_OFFSET, Number(month), Number(date)) : undefined;
  if (!day) throw new InputError("qr", "holds a date that does not exist");
  // Base64 has no spaces: these were "+" before a form post.
  return { invoice: { number, day, random }, proof: { encrypt: checkField.replaceAll(" ", "+"), seller_id } };
}
