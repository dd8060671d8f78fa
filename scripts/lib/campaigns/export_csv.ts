// Rows as a CSV that is meant to be opened in Excel.
import { BOM, csvLine } from "../platform/csv_line.ts";

export type Value = string | number | undefined;
export type Batches = AsyncIterable<Value[][]> | Iterable<Value[][]>;

/** Text that Excel would turn into a number, and so lose a leading zero or plus sign, or show as 1.2E+11. */
const CHANGED_AS_NUMBER = /^([0+]\d+|\d{12,}|\d+e\d+)$/i;

export async function* csvOf(names: string[], batches: Batches): AsyncIterable<string> {
  yield BOM + csvLine(names);
  for await (const rows of batches) yield rows.map((row) => csvLine(row.map(keptAsText))).join("");
}

/** A tab after the digits makes them text, and is neither seen nor run. */
function keptAsText(value: Value): Value {
  return typeof value === "string" && CHANGED_AS_NUMBER.test(value) ? `${value}\t` : value;
}

/** A form may have stored any kind of value. */
export function cellText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? "").replace(/^"|"$/g, "");
}
