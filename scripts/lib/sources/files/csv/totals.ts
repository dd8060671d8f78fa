// A row of totals has the shape of any other, so only its first word can tell it from data.
import { InputError } from "../../../platform/errors.ts";

const TOTAL = /^((grand |sub-?)?totals?|sum|[合總总小共] ?[計计]|[합총소누] ?계|계|총합계?)[:：]?$/i;
/** Files are scanned as bytes, in either of these. */
const ENCODINGS = ["utf-8", "euc-kr"];

/** `end` is the file's bytes from its last row on, and `number` that row's. */
export function checkTotals(end: Uint8Array, separator: string, number: number): void {
  const labelIn = (encoding: string): string => {
    const cells = new TextDecoder(encoding).decode(end).split(separator);
    return cells.map((cell) => cell.replaceAll('"', "").trim()).find(Boolean) ?? "";
  };
  if (!ENCODINGS.some((encoding) => TOTAL.test(labelIn(encoding)))) return;
  throw new InputError(
    "skip_footer",
    `row ${number} reads as a row of totals. Set skip_footer to 1 if it is one, or to 0 if it is data`,
  );
}
