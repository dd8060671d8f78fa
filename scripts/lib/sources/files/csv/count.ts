// Counts a CSV file's lines and records in one pass over its bytes. In UTF-8 and CP949 alike, no byte of a Korean
// character looks like a quote, a separator or a line end, so nothing is decoded.
import { layoutOf } from "./layout.ts";

export interface Counts {
  /** Line feeds, as `wc -l` counts. */
  lines: number;
  /** Records below the header that hold anything. */
  rows: number;
  /** Records above the header. */
  preamble: number;
  /** The file ends inside a quoted field. */
  unclosed: boolean;
}

// Where in a record a byte is. FILLED is added once the record holds anything but blanks.
const FIELD_START = 0;
const BARE = 1;
const QUOTED = 2;
const QUOTE_IN_QUOTED = 3;
const FILLED = 4;

// The table has a word for each byte, and the word four bits for each state: the next state, and ENDS_RECORD.
// So one byte leads to the next by a shift, where a table by state would make each look-up wait for the last.
const ENDS_RECORD = 8;

const TAB = 9;
const LF = 10;
const CR = 13;
const CTRL_Z = 26;
const SPACE = 32;
const QUOTE = 34;
const SAMPLE_BYTES = 65_536;

/** The first chunk must hold the file's first records, without a byte order mark. */
export async function countCsv(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<Counts> {
  const tally = { state: 0, lines: 0, records: 0 };
  let table: Int32Array | undefined;
  let preamble = 0;
  for await (const chunk of chunks) {
    if (!table) {
      const layout = layoutOf(Buffer.from(chunk.subarray(0, SAMPLE_BYTES)).toString("latin1"));
      table = tableFor(layout.separator.charCodeAt(0));
      preamble = layout.preamble;
    }
    scan(chunk, table, tally);
  }
  const { state } = tally;
  const records = tally.records + (state & FILLED ? 1 : 0);
  return {
    lines: tally.lines,
    rows: Math.max(0, records - preamble - 1),
    preamble,
    unclosed: (state & ~FILLED) === QUOTED,
  };
}

function scan(bytes: Uint8Array, table: Int32Array, tally: { state: number; lines: number; records: number }): void {
  let { state } = tally;
  let records = 0;
  let lines = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    // A shift counts modulo 32, which drops all but the state's own three bits.
    state = (table[byte] as number) >> (state << 2);
    if (byte <= CR) {
      if (state & ENDS_RECORD) records++;
      if (byte === LF) lines++;
    }
  }
  tally.state = state & 7;
  tally.records += records;
  tally.lines += lines;
}

function tableFor(separator: number): Int32Array {
  return Int32Array.from({ length: 256 }, (_, byte) => {
    let word = 0;
    for (let state = 0; state < 8; state++) {
      const [place, filled] = [state & ~FILLED, state & FILLED];
      const endsLine = (byte === LF || byte === CR) && place !== QUOTED;
      const next = endsLine ? FIELD_START | (filled ? ENDS_RECORD : 0) : nextState(place, byte, separator) | filled;
      word |= next << (state << 2);
    }
    return word;
  });
}

/** A quote opens a field only at its start, so the one in `5" disk` is just a character. */
function nextState(place: number, byte: number, separator: number): number {
  const blank = [SPACE, TAB, CR, LF, CTRL_Z].includes(byte);
  if (place === QUOTED) return byte === QUOTE ? QUOTE_IN_QUOTED : QUOTED | (blank ? 0 : FILLED);
  if (byte === separator) return FIELD_START;
  if (byte === QUOTE && place === FIELD_START) return QUOTED;
  if (byte === QUOTE && place === QUOTE_IN_QUOTED) return QUOTED | FILLED;
  if (blank) return place === FIELD_START ? FIELD_START : BARE;
  return BARE | FILLED;
}
