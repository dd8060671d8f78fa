// Finds a table's header, and reads the rows below it as submissions.
import { readTime } from "../../../ministry/typed_time.ts";
import { InputError } from "../../../platform/errors.ts";
import type { Fields } from "../fields.ts";
import { type Column, type Headers, textOf } from "./columns.ts";
import type { Row, Table } from "./table.ts";

/** Filled rows above the header, such as a title and notes. */
const LONGEST_PREAMBLE = 30;
/** Another clock than MongoDB's wrote the file. */
const CLOCK_SKEW_MS = 600_000;

export class RowReader {
  /** The headers that no field is read from. */
  ignored: string[] = [];
  /** What the row that is most like a header lacks. */
  missing: string[];
  private columns: [Column, number[]][] | undefined;
  private header: Row["cells"] = [];
  private above = 0;

  constructor(
    private readonly table: Table,
    private readonly headers: Headers,
  ) {
    this.missing = headers.missing(new Map());
  }

  get hasHeader(): boolean {
    return this.columns !== undefined;
  }

  get hasGivenUp(): boolean {
    return !this.columns && this.above > LONGEST_PREAMBLE;
  }

  /** Nothing for a row that is empty, or is the header or above it. Throws an InputError for one that cannot be read. */
  fieldsOf({ cells, problem }: Row): Fields | undefined {
    if (!problem && cells.every(isBlank)) return undefined;
    if (!this.columns) return void this.tryAsHeader(cells);
    if (problem) throw new InputError("row", problem);
    // Files that were joined together repeat their header.
    if (cells[0] === this.header[0] && this.header.every((cell, at) => cell === cells[at])) return undefined;
    // A workbook has no separator that could shift its cells.
    if (this.table.sheet === undefined && cells.length > this.header.length) this.refuseSurplus(cells);
    const fields: Fields = {};
    for (const [column, positions] of this.columns) {
      for (const at of positions) fields[column] ||= textOf(column, cells[at] ?? "", this.table.dayOffset);
    }
    return fields;
  }

  private refuseSurplus(cells: Row["cells"]): void {
    if (cells.slice(this.header.length).every(isBlank)) return;
    throw new InputError("row", "has more cells than the header; put quotes around a cell that holds the separator");
  }

  private tryAsHeader(cells: Row["cells"]): void {
    this.above++;
    const found = this.headers.find(cells);
    const missing = this.headers.missing(found);
    if (missing.length < this.missing.length) this.missing = missing;
    if (missing.length > 0) return;
    [this.columns, this.header] = [[...found], cells];
    const read = [...found.values()].flat();
    this.ignored = cells.flatMap((cell, at) => (isBlank(cell) || read.includes(at) ? [] : String(cell).slice(0, 50)));
  }
}

function isBlank(cell: Row["cells"][number]): boolean {
  return String(cell).trim() === "";
}

export function registeredAt({ created }: Fields, now: Date): Date {
  if (!created) return now;
  const readings = readTime(created);
  if (readings.length !== 1) {
    const problem = readings.length > 1 ? "can be read in more than one way" : "is not a time";
    throw new InputError("created", `${problem}; write it as YYYY-MM-DD HH:MM:SS`);
  }
  const time = readings[0] as number;
  if (time > now.getTime() + CLOCK_SKEW_MS) throw new InputError("created", "is in the future");
  return new Date(time);
}
