import { readDate } from "./typed_date.ts";
import { narrow, onlyReading, type Readings, readStored, UNCLEAR } from "./typed_text.ts";

export interface Invoice {
  number: string;
  day: string;
  random: string;
}

/**
 * Dashes that MongoDB's collation does not pass over. They count only between letters and digits, where the search
 * for an invoice's other records can list them: whatever is read as a number here must be found there.
 */
export const SYMBOL_DASHES = ["−", "─", "ー"];
const SYMBOL_DASH = /[−─ー]/g;
const PADDING = /[\s\-_.,/'"。、·]/g;

export function readNumber(value: unknown): Readings {
  if (typeof value === "string" && /^[A-Z]{2}\d{8}$/.test(value)) return [value];
  return readStored(Array.isArray(value) ? value.map(markStrayDash) : markStrayDash(value), (text) => {
    const bare = text.replace(PADDING, "").toUpperCase();
    if (/^[A-Z]{2}\d{8}$/.test(bare)) return [bare];
    // A number with more around it: a label, a second number, or a whole scanned code.
    return /(^|[^A-Z])[A-Z]{2}\d{8}(\D|\d{4}$|\d{11}|$)/.test(bare) ? [UNCLEAR] : [];
  });
}

/** A symbol dash anywhere else gets a mark that is no padding, so that the number goes to a person. */
function markStrayDash(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const [letters = "", ...rest] = value.normalize("NFKC").split(SYMBOL_DASH);
  const inPlace = rest.length === 0 || (rest.length === 1 && narrow(letters).replace(PADDING, "").length === 2);
  return inPlace ? value : `#${value}`;
}

/** Spreadsheets and number fields drop leading zeros, so a short run of digits gets them back. */
export function readRandom(value: unknown): Readings {
  return readStored(value, (text) => {
    const bare = text
      .replace(/[\s'"]/g, "")
      .replace(/^(\d+)\.0+$/, "$1")
      .toUpperCase();
    if (/^\d{1,4}$/.test(bare)) return [bare.padStart(4, "0")];
    const joined = bare.replace(/(?<=\w)[-,](?=\w)/g, "");
    if (/^[0-9A-Z]{4}$/.test(joined)) return [joined];
    return /^[^\dA-Z-]*\d{4}[^\dA-Z]*$/.test(bare) ? [UNCLEAR] : [];
  });
}

type Typed = Partial<Record<"inv_num" | "inv_date" | "random_number", unknown>>;

/** Reads a record's three values as their owner meant them. */
export function readInvoice(data: Typed): Invoice | "malformed" | "ambiguous" {
  const readings = [readNumber(data.inv_num), readDate(data.inv_date), readRandom(data.random_number)];
  if (readings.some((each) => each.length === 0)) return "malformed";
  const [number, day, random] = readings.map(onlyReading);
  return number && day && random ? { number, day, random } : "ambiguous";
}

/** Which invoice a record is about, for work that needs no random number. */
export function readIdentity(data: Typed): Omit<Invoice, "random"> | undefined {
  const number = onlyReading(readNumber(data.inv_num));
  const day = onlyReading(readDate(data.inv_date));
  return number && day ? { number, day } : undefined;
}

export function valuesOf(invoice: Invoice): string {
  return `${invoice.number} ${invoice.day} ${invoice.random}`;
}
