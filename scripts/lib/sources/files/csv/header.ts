// A title such as "Shop:,Gangnam" is as wide as a small table, so only its words can tell it from data.
import type { Row } from "./scan.ts";

/** A number, date or time. */
const FIGURE = /^[-+]?\d[\d.,:/ T%-]*$/;
const LABEL = /[:：]$/;

/** A row below an empty one that reads as a header, where the rows above it do not read as the same table. */
export function headerAfterGap(rows: Row[], start: Uint8Array, separator: string): Row | undefined {
  const isAfterGap = (row: Row, at: number): boolean =>
    row.reach > 1 && row.number > (rows[at - 1]?.number ?? Infinity) + 1;
  if (!rows.some(isAfterGap)) return undefined;
  const lines = new TextDecoder()
    .decode(start)
    .replace(/"([^"]*)"/g, (_, quoted: string) => quoted.replaceAll(separator, " ").replace(/\s/g, " "))
    .split(/\r\n?|\n/);
  const cells = rows.map(({ number }) => (lines[number - 1] ?? "").split(separator).map((cell) => cell.trim()));
  return rows.find(
    (row, at) => isAfterGap(row, at) && readsAsHeader(cells[at] ?? [], cells.slice(0, at), cells.slice(at + 1)),
  );
}

function readsAsHeader(names: string[], above: string[][], below: string[][]): boolean {
  if (names.some((name) => FIGURE.test(name) || LABEL.test(name))) return false;
  const [label = "", value = ""] = above.at(-1) ?? [];
  if (LABEL.test(label) && !LABEL.test(value)) return true;
  return names.some((name, column) => {
    const isFigure = (row: string[]): boolean => FIGURE.test(row[column] ?? "");
    const [first = [], ...data] = above;
    const goesOn = !isFigure(first) && data.some(isFigure);
    return name !== "" && !goesOn && below.length > 0 && below.every(isFigure);
  });
}
