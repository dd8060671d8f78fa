// CSV as RFC 4180 has it, and safe to open in a spreadsheet.

const SPECIAL = /^[=+\-@＝＋－＠\t\r]|[",\r\n]/;
const FORMULA = /^[=+\-@＝＋－＠\t\r]/;
/** A spreadsheet runs neither a signed number nor a dash that stands for "none". */
const HARMLESS = /^([+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|-)$/;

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
