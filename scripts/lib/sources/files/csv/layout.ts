// Where a CSV file's table begins and ends, where the shapes of its first and last rows leave no doubt.
import { InputError } from "../../../platform/errors.ts";
import { headerAfterGap } from "./header.ts";
import { type Row, Scanner } from "./scan.ts";

export interface Given {
  separator?: string;
  skip_rows?: number;
  skip_footer?: number;
}

export interface Layout {
  separator: string;
  /** The header's row number. */
  header: number;
}

const SEPARATORS = [",", ";", "\t", "|"];
const SAMPLE_ROWS = 50;
const LONGEST_TITLE = 20;
/** As many as `skip_rows` can pass over. */
const MOST_SKIPPED = 1000;

/** The ways to read a file that starts like this. Most files have one. */
export function layoutsOf(start: Uint8Array, given: Given): Layout[] {
  // The line that tells Excel the separator.
  const declared = /^"?sep=(.)"?[\r\n]/i.exec(String.fromCharCode(...start.subarray(0, 9)))?.[1];
  const skipped = Math.max(given.skip_rows ?? 0, declared ? 1 : 0);
  const known = given.separator ?? declared;
  const readings = (known ? [known] : SEPARATORS).map((separator) => {
    const scanner = new Scanner(separator, "doubled");
    const all = [...scanner.feed(start), ...scanner.end()];
    const kept = all.filter(({ number }) => number > skipped);
    const rows = kept.slice(0, SAMPLE_ROWS);
    const wider = given.skip_rows === undefined ? widerRow(rows) : 0;
    const top = isSetOff(rows, wider) ? wider : 0;
    const isUniform = rows.every(({ width }) => width > 1 && width === rows[0]?.width);
    const table = rows.slice(top);
    const otherHeader = (): Row | undefined =>
      top === wider ? (lateWiderRow(kept) ?? headerAfterGap(table, start, separator)) : rows[wider];
    return { separator, isUniform, table, doubt: given.skip_rows === undefined ? otherHeader() : undefined };
  });

  const even = readings.filter(({ table }) => isEven(table));
  const uniform = even.filter(({ isUniform }) => isUniform);
  const splitting = readings.filter(({ table, doubt }) => doubt || (table[0]?.width ?? 0) > 1);
  const likely = [uniform, even, splitting, readings.slice(0, 1)].find((some) => some.length > 0) ?? [];
  return likely.map(({ separator, table, doubt }) => {
    if (doubt) throw titleDoubt(doubt, separator);
    return { separator, header: table[0]?.number ?? skipped + 1 };
  });
}

/** The index of a row that reaches further than all above it and could be the header, or else 0. */
function widerRow(rows: Row[]): number {
  const index = rows.slice(0, LONGEST_TITLE).findLastIndex(({ reach }, at) => {
    const above = Math.max(0, ...rows.slice(0, at).map((row) => row.reach));
    const next = rows[at + 1];
    return reach > above && (next ? next.width >= reach || (above === 1 && reach > 2) : above === 1);
  });
  return Math.max(0, index);
}

/** Further down than a title usually ends, a row that reaches further than all above it and begins a table. */
function lateWiderRow(rows: Row[]): Row | undefined {
  let above = 0;
  return rows.slice(0, MOST_SKIPPED + 1).find(({ reach }, at) => {
    const isWider = reach > above;
    above = Math.max(above, reach);
    return isWider && at >= LONGEST_TITLE && isEven(rows.slice(at, at + SAMPLE_ROWS));
  });
}

/** An empty row above and none below: what comes before is a title. */
function isSetOff(rows: Row[], index: number): boolean {
  const [above, row, below] = [rows[index - 1], rows[index], rows[index + 1]];
  return (
    !!above && !!row && row.number > above.number + 1 && below?.number === row.number + 1 && !isEven(rows, "reach")
  );
}

/** Several columns, and most rows as many as the first. */
function isEven([first, ...rest]: Row[], measure: "width" | "reach" = "width"): boolean {
  return (
    !!first && first[measure] > 1 && 2 * rest.filter((row) => row[measure] === first[measure]).length > rest.length
  );
}

function titleDoubt({ number, reach }: Row, separator: string): InputError {
  // In these encodings, half of a character can look like a bar.
  const encoding = separator === "|" ? " If the file is in Big5, GBK or Shift_JIS, set encoding." : "";
  return new InputError(
    "skip_rows",
    `row ${number} has ${reach} columns by the separator ${JSON.stringify(separator)}, and those above it could be a title. ` +
      `Set skip_rows to ${number - 1} if it is the header, or to 0 if the first row is.${encoding}`,
  );
}

/** Refuses a file whose last rows could be notes as well as data. `rows` are its last data rows. */
export function checkFooter(header: Row, rows: Row[]): void {
  const looksLikeNote = ({ number, width, reach }: Row, index: number): boolean => {
    const isAfterGap = number > (rows[index - 1] ?? header).number + 1;
    if (header.reach === 1) return false;
    return 2 * width <= header.reach || width === 1 || (reach === 1 && (header.reach > 2 || isAfterGap));
  };
  const notes = rows.map(looksLikeNote);
  const from = notes.lastIndexOf(false) + 1;
  const [first, last] = [rows[from], rows.at(-1)];
  if (!first || !last) return;
  // Where data rows leave their last cells empty too, one more of full width is nothing unusual.
  if (notes.slice(0, from).includes(true) && rows.slice(from).every(({ width }) => width >= header.width)) return;
  throw new InputError(
    "skip_footer",
    `from row ${first.number} on, rows have fewer cells than the header's ${header.reach}. ` +
      `Set skip_footer to ${last.number - first.number + 1} if they are notes, or to 0 if they are data`,
  );
}
