import { type Readings, readStored } from "./typed_text.ts";

const MOBILE_BARCODE = /^\/?([0-9A-Z+.-]{7})$/;

/** The mobile barcode that a stored `card_no` means. */
export function readBarcode(value: unknown): Readings {
  return readStored(value, (typed) => {
    const text = typed.toUpperCase().replaceAll("%2F", "/").replaceAll("%2B", "+").replaceAll("。", ".");
    // A form that does not encode "+" stores a space for it.
    const spellings = [
      text.replace(/\s/g, ""),
      text.trim().replaceAll(" ", "+"),
      text.trimStart().replaceAll(" ", "+"),
    ];
    const barcode = spellings.map((spelling) => MOBILE_BARCODE.exec(spelling)?.[1]).find(Boolean);
    return barcode ? [`/${barcode}`] : [];
  });
}
