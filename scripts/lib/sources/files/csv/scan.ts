// Finds a CSV file's rows in its bytes. In UTF-8 and CP949 alike, no byte of a Korean character looks like a quote, a
// separator or a line end, so nothing is decoded.

/** The shape of a row that holds something. */
export interface Row {
  /** From 1, as a spreadsheet numbers it: empty rows count, and line breaks in a cell do not. */
  number: number;
  /** How many bytes come before it. */
  start: number;
  /** Its cells. */
  width: number;
  /** Its cells up to the last that holds something. */
  reach: number;
}

/**
 * `doubled` is RFC 4180: a quote in a quoted cell is written twice, and the cell may span lines.
 * `loose` is for programs that do not double them: a cell ends at a quote before a separator, and keeps to its line.
 */
export type Quoting = "doubled" | "loose";

const TAB = 9;
const LF = 10;
const CR = 13;
const CTRL_Z = 26;
const SPACE = 32;
const QUOTE = 34;

// Where in a cell a byte is.
const CELL_START = 0;
const BARE = 1;
const QUOTED = 2;
const AFTER_QUOTE = 3;

export class Scanner {
  /** Line feeds, as `wc -l` counts. */
  lines = 0;
  bytesFed = 0;
  /** The first row whose quotes make no sense in this reading. */
  brokenRow: number | undefined;
  private place = { state: CELL_START, number: 1, start: 0, width: 1, reach: 0, spansLines: false, previous: 0 };

  constructor(
    private separator: string,
    private quoting: Quoting,
  ) {}

  /** Gives the rows that end in these bytes. */
  feed(bytes: Uint8Array): Row[] {
    const rows: Row[] = [];
    const separator = this.separator.charCodeAt(0);
    const isLoose = this.quoting === "loose";
    let { state, number, start, width, reach, spansLines, previous } = this.place;
    let lines = 0;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at] as number;
      if (state === QUOTED) {
        if (byte > QUOTE) {
          reach = width;
          at = endOfText(bytes, at, QUOTE);
        } else if (byte === QUOTE) state = AFTER_QUOTE;
        else if (byte === LF || byte === CR) {
          if (byte === LF) lines++;
          if (isLoose) this.brokenRow ??= number;
          spansLines = true;
        } else if (!isBlank(byte)) reach = width;
      } else if (byte === separator) {
        state = CELL_START;
        spansLines = false;
        width++;
      } else if (byte === LF || byte === CR) {
        if (byte === LF) lines++;
        if (reach > 0) rows.push({ number, start, width, reach });
        if (byte === CR || previous !== CR) number++;
        start = this.bytesFed + at + 1;
        state = CELL_START;
        spansLines = false;
        width = 1;
        reach = 0;
      } else if (byte === QUOTE && state === CELL_START) {
        // Only here does a quote open a cell, so the one in `5" disk` is just a character.
        state = QUOTED;
      } else if (byte > SPACE || !isBlank(byte)) {
        reach = width;
        if (state !== AFTER_QUOTE) {
          state = BARE;
          at = endOfText(bytes, at, separator);
        } else if (isLoose) state = byte === QUOTE ? AFTER_QUOTE : QUOTED;
        else if (byte === QUOTE && previous === QUOTE) state = QUOTED;
        else {
          // Text after the closing quote: the lines that the cell took in may be rows of their own.
          if (spansLines) this.brokenRow ??= number;
          state = BARE;
        }
      }
      previous = byte;
    }
    this.place = { state, number, start, width, reach, spansLines, previous };
    this.lines += lines;
    this.bytesFed += bytes.length;
    return rows;
  }

  /** Gives the last row, if no line end follows it. */
  end(): Row[] {
    const { state, number, start, width, reach } = this.place;
    if (state === QUOTED) this.brokenRow ??= number;
    return reach > 0 ? [{ number, start, width, reach }] : [];
  }
}

/** The last of the bytes from `at` on that can change nothing. Most of a file is passed here. */
function endOfText(bytes: Uint8Array, at: number, stop: number): number {
  let next = at + 1;
  while (next < bytes.length && bytes[next] !== stop && (bytes[next] as number) > CR) next++;
  return next - 1;
}

function isBlank(byte: number): boolean {
  return byte === SPACE || byte === TAB || byte === CTRL_Z;
}
