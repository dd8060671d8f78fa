// What the readers of CSV and xlsx files have in common.

/** Only a workbook tells numbers from text. */
export type Cell = string | number;

export interface Row {
  /** As an editor or a spreadsheet shows it, from 1. */
  line: number;
  cells: Cell[];
  /** Why the row cannot be split into cells. */
  problem?: string;
}

/** A CSV file, or one sheet of a workbook. */
export interface Table {
  sheet?: string;
  /** Added to a number that stands for a day, for workbooks that count days from 1904. */
  dayOffset: number;
  chunks: AsyncIterable<Row[]>;
}

/** Told how many of all the bytes have been read. */
export type OnRead = (bytes: number, total: number) => void;
