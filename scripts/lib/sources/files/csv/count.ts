// Counts a CSV file's lines and rows. A file that can be read in two ways, with two counts, is refused.
import { InputError } from "../../../platform/errors.ts";
import { checkFooter, type Given, type Layout, layoutsOf } from "./layout.ts";
import { type Quoting, type Row, Scanner } from "./scan.ts";
import { checkTotals } from "./totals.ts";

export interface Counts {
  /** Line feeds, as `wc -l` counts. */
  lines: number;
  /** Rows below the header that hold anything. */
  rows: number;
  /** Rows above the header that hold anything. */
  titles: number;
}

/** Gives a file's bytes anew at each call, without a byte order mark. The first chunk holds its first rows. */
export type Bytes = () => AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export const LONGEST_FOOTER = 1000;
const SAMPLE_BYTES = 131_072;
const END_BYTES = 16_384;

export async function countCsv(bytes: Bytes, given: Given = {}): Promise<Counts> {
  const layouts = layoutsOf(await startOf(bytes), given);
  const counts: Counts[] = [];
  const refusals: InputError[] = [];
  for (const layout of layouts) {
    const counted = await countAs(layout, bytes, given).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      refusals.push(error);
    });
    if (counted) counts.push(counted);
  }
  const [first] = counts;
  if (!first) throw refusals[0];
  if (refusals.length === 0 && counts.every(({ rows }) => rows === first.rows)) return first;
  const separators = layouts.map(({ separator }) => JSON.stringify(separator)).join(" or ");
  throw new InputError("separator", `it could be ${separators}, and the count depends on it. Set separator`);
}

async function startOf(bytes: Bytes): Promise<Uint8Array> {
  for await (const chunk of bytes()) return chunk.subarray(0, SAMPLE_BYTES);
  return new Uint8Array();
}

async function countAs(layout: Layout, bytes: Bytes, { skip_footer }: Given): Promise<Counts> {
  const strict = await scan(layout, "doubled", bytes);
  const { header, tail, end, lines, rows, titles, brokenRow } = strict.brokenRow
    ? await scan(layout, "loose", bytes)
    : strict;
  if (brokenRow) {
    const problem = `a quoted field in row ${strict.brokenRow} is not closed as it should be`;
    throw new InputError("path", `${problem}. The file is cut short, has a stray quote, or needs separator set`);
  }
  const last = tail.at(-1)?.number ?? 0;
  if (header && last && skip_footer === undefined) {
    checkFooter(header, tail);
    checkTotals(end, layout.separator, last);
  }
  const lastKept = last - (skip_footer ?? 0);
  return { lines, rows: rows - tail.filter(({ number }) => number > lastKept).length, titles };
}

interface Seen extends Omit<Counts, "lines"> {
  header?: Row;
  /** The last data rows. */
  tail: Row[];
}

interface Scanned extends Seen, Counts {
  /** The bytes from the last row on, or none if those are many. */
  end: Uint8Array;
  brokenRow?: number;
}

async function scan(layout: Layout, quoting: Quoting, bytes: Bytes): Promise<Scanned> {
  const scanner = new Scanner(layout.separator, quoting);
  const seen: Seen = { rows: 0, titles: 0, tail: [] };
  let lastBytes = new Uint8Array();
  const add = (rows: Row[]): void => {
    const data = seen.header ? rows : rows.filter(({ number }) => number >= layout.header);
    seen.titles += rows.length - data.length;
    seen.header ??= data.shift();
    seen.rows += data.length;
    seen.tail = [...seen.tail, ...data.slice(-LONGEST_FOOTER)].slice(-LONGEST_FOOTER);
  };
  for await (const chunk of bytes()) {
    add(scanner.feed(chunk));
    lastBytes = Buffer.concat([lastBytes, chunk.subarray(-END_BYTES)]).subarray(-END_BYTES);
    if (scanner.brokenRow) break;
  }
  add(scanner.end());
  const fromLastRow = scanner.bytesFed - (seen.tail.at(-1)?.start ?? 0);
  const end = fromLastRow <= lastBytes.length ? lastBytes.subarray(-fromLastRow) : new Uint8Array();
  return { ...seen, end, lines: scanner.lines, brokenRow: scanner.brokenRow };
}
