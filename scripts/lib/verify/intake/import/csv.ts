import { createReadStream, statSync } from "node:fs";
import Papa from "papaparse";
import * as z from "zod";
import { InputError } from "../../../platform/errors.ts";
import { errorCode } from "../../../platform/paths.ts";
import type { Cell, OnRead, Row, Table } from "./table.ts";

const SEPARATORS = [",", ";", "\t", "|"];
const CHUNK_BYTES = 2 ** 16;
/** A quote that is still open after this many characters is a stray one. */
const LONGEST_ROW = 100_000;

export const encodingInput = z
  .string()
  .trim()
  .toLowerCase()
  .refine(isEncoding, "must be the name of an encoding, such as utf-8, big5 or utf-16le")
  .default("utf-8")
  .describe("A CSV file's encoding: big5 for one that Excel saved in Taiwan.");

function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

/** The separator is the one that splits some line into the most `knownHeaders`. */
export function csvTable(
  place: string,
  encoding: string,
  knownHeaders: (cells: Cell[]) => number,
  onRead: OnRead,
): Table {
  async function* chunks(): AsyncGenerator<Row[]> {
    let splitter: RowSplitter | undefined;
    for await (const text of textOf(place, encoding, onRead)) {
      splitter ??= new RowSplitter(separatorIn(text, knownHeaders));
      yield splitter.add(text);
    }
    if (splitter) yield splitter.add("", true);
  }
  return { dayOffset: 0, chunks: chunks() };
}

async function* textOf(place: string, encoding: string, onRead: OnRead): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const [file, { size }] = [createReadStream(place, { highWaterMark: CHUNK_BYTES }), statSync(place)];
  try {
    for await (const bytes of file) {
      yield decoder.decode(bytes, { stream: true });
      onRead(file.bytesRead, size);
    }
    yield decoder.decode();
  } catch (error) {
    if (errorCode(error) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
    throw new InputError(
      "encoding",
      `the file is not ${encoding} text. Set encoding to big5 for a CSV that Excel saved in Taiwan, ` +
        "to utf-16le for its Unicode text, or save the file as CSV UTF-8 or .xlsx",
    );
  }
}

function separatorIn(start: string, knownHeaders: (cells: Cell[]) => number): string {
  const lines = start.split(/[\r\n]+/, 50);
  const fits = SEPARATORS.map((separator) => Math.max(...lines.map((line) => knownHeaders(line.split(separator)))));
  return SEPARATORS[fits.indexOf(Math.max(...fits))] as string;
}

/** Splits text into rows as it comes. A stray quote costs the line that it is on, and none after it. */
export class RowSplitter {
  private rest = "";
  private line = 1;
  private readonly paddedQuote: RegExp;

  constructor(private readonly separator: string) {
    this.paddedQuote = new RegExp(`(^|[${separator}]) +"(?!")`, "gm");
  }

  add(more: string, isLast = false): Row[] {
    // A "\r" at the end may be half of a line end.
    const text = (this.rest + more + (isLast ? "\n" : "")).replace(/\r\n|\r(?!$)/g, "\n");
    const end = text.lastIndexOf("\n") + 1;
    if (text.length - end > LONGEST_ROW) {
      throw new InputError("path", `holds a line of over ${LONGEST_ROW} characters, so it is no table`);
    }
    const rows: Row[] = [];
    let lines = text.slice(0, end);
    if (lines.includes(' "')) lines = lines.replace(this.paddedQuote, '$1"');
    for (;;) {
      const { read, isOpen } = this.readWellFormed(lines, rows);
      lines = lines.slice(read);
      if (lines === "" || (isOpen && !isLast && lines.length < LONGEST_ROW)) break;
      rows.push({ line: this.line++, cells: [], problem: 'has a quote (") that does not close at the end of a cell' });
      lines = lines.slice(lines.indexOf("\n") + 1);
    }
    this.rest = lines + text.slice(end);
    return rows;
  }

  /** Reads up to the first row with a faulty quote. `isOpen` says that text to come may still close it. */
  private readWellFormed(lines: string, rows: Row[]): { read: number; isOpen: boolean } {
    let [read, isOpen] = [0, false];
    // Papa Parse would drop a byte order mark here, and count from after it.
    const skipped = lines.startsWith("\ufeff") ? 1 : 0;
    Papa.parse<string[]>(lines, {
      delimiter: this.separator,
      newline: "\n",
      step: ({ data, errors, meta }, parser) => {
        isOpen = errors[0]?.code === "MissingQuotes";
        if (errors.length > 0 || read === lines.length) return parser.abort();
        rows.push({ line: this.line, cells: data });
        for (; read < meta.cursor + skipped; this.line++) read = lines.indexOf("\n", read) + 1;
      },
    });
    return { read, isOpen };
  }
}
