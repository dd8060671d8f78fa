// What the start of a CSV file says about how it was saved.

export interface Layout {
  separator: string;
  /** Records above the header: a title, or the `sep=;` line that Excel reads. */
  preamble: number;
}

const SEPARATORS = [",", ";", "\t", "|"];
const SAMPLE_RECORDS = 50;
const LONGEST_PREAMBLE = 10;

export function layoutOf(start: string): Layout {
  const declared = /^"?sep=(.)"?[\r\n]/i.exec(start)?.[1];
  const readings = (declared ? [declared] : SEPARATORS).map((separator) => readWith(separator, start));
  const { separator, preamble } = readings.reduce((best, next) => (next.fit > best.fit ? next : best));
  return { separator, preamble: Math.max(preamble, declared ? 1 : 0) };
}

/** `fit` grows with the records that are as wide as the header, and a little if the header comes first. */
function readWith(separator: string, start: string): Layout & { fit: number } {
  const records = filledCells(start, separator);
  if (records.some((cells) => cells.cutsQuote)) return { separator, preamble: 0, fit: -1 };
  // A title is text in the first cell alone, above a table of several columns.
  const above = records.findIndex((cells) => cells.last > 0);
  const header = records[above];
  if (!header || above > LONGEST_PREAMBLE) return { separator, preamble: 0, fit: 0 };
  const alike = records.filter((cells) => cells.width === header.width).length;
  const titled = header.filled > 1 && alike > 1 && alike * 2 > records.length - above;
  return { separator, preamble: titled ? above : 0, fit: alike + (above === 0 ? 0.5 : 0) };
}

interface Cells {
  width: number;
  filled: number;
  /** The index of the last cell that holds anything. */
  last: number;
  /** A quoted field that another separator would open is cut in two, so its inner lines pass for records. */
  cutsQuote?: boolean;
}

function filledCells(text: string, separator: string): Cells[] {
  const mark = `\\u{${separator.charCodeAt(0).toString(16)}}`;
  const cell = new RegExp(`((?: *"(?:[^"]|"")*")?([^${mark}\\r\\n]*))(${mark}|[\\r\\n]|$)`, "guy");
  const records: Cells[] = [];
  let cells: Cells = { width: 0, filled: 0, last: -1 };
  for (const [, content = "", bare = "", end] of text.matchAll(cell)) {
    if (!/^\s*("\s*")?\s*$/.test(content)) cells = { ...cells, filled: cells.filled + 1, last: cells.width };
    cells.cutsQuote ||= /[,;\t|] *"([^"]|"")*$/.test(bare);
    cells.width++;
    if (end === separator) continue;
    if (cells.filled > 0 && records.push(cells) === SAMPLE_RECORDS) break;
    cells = { width: 0, filled: 0, last: -1 };
  }
  return records;
}
