// CSV as RFC 4180 has it, and safe to open in a spreadsheet.

const SPECIAL = /^[=+\-@＝＋－＠\t\r]|[",\r\n]/;
const FORMULA = /^[=+\-@＝＋－＠\t\r]/;
/** A spreadsheet runs neither a signed number, with its commas and unit, nor dashes that stand for "none". */
const HARMLESS = /^([+-]\p{Sc}?\.?\d[\d.,]*([eE][+-]?\d+)? ?[%‰°℃\p{L}\p{Sc}]*|-+)$/u;

/** Begins a file. Without it, Excel reads UTF-8 as the machine's own code page. */
export const BOM = "\uFEFF";

export function csvLine(values: unknown[]): string {
  // A line that holds one empty cell would read as no row at all.
  return `${values.map(csvCell).join(",") || '""'}\r\n`;
}

function csvCell(value: unknown): string {
  const text = typeof value === "string" ? value : value == null ? "" : JSON.stringify(value);
  if (!SPECIAL.test(text)) return text;
  const safe = FORMULA.test(text) && !HARMLESS.test(text) ? `'${text}` : text;
  return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}
