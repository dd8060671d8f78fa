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

// An entry of the table is the next state, as an offset into the table, and in its low bits what the byte counts for.
const ENDS_RECORD = 1;
const ENDS_LINE = 2;
const STATE_BITS = 0x700;

const [TAB, LF, CR, SPACE, QUOTE, CTRL_Z] = [9, 10, 13, 32, 34, 26];
const SAMPLE_BYTES = 65_536;

/** The first chunk must hold the file's first records, without a byte order mark. */
export async function countCsv(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<Counts> {
  const tally = { state: 0, lines: 0, records: 0 };
  let table: Uint16Array | undefined;
  let preamble = 0;
  for await (const chunk of chunks) {
    if (!table) {
      const layout = layoutOf(Buffer.from(chunk.subarray(0, SAMPLE_BYTES)).toString("latin1"));
      table = tableFor(layout.separator.charCodeAt(0));
      preamble = layout.preamble;
    }
    scan(chunk, table, tally);
  }
  const state = tally.state >> 8;
  const records = tally.records + (state & FILLED ? 1 : 0);
  return {
    lines: tally.lines,
    rows: Math.max(0, records - preamble - 1),
    preamble,
    unclosed: (state & ~FILLED) === QUOTED,
  };
}

function scan(bytes: Uint8Array, table: Uint16Array, tally: { state: number; lines: number; records: number }): void {
  let { state } = tally;
  let records = 0;
  let lines = 0;
  for (let at = 0; at < bytes.length; at++) {
    const entry = table[state | (bytes[at] as number)] as number;
    state = entry & STATE_BITS;
    records += entry & ENDS_RECORD;
    lines += entry & ENDS_LINE;
  }
  tally.state = state;
  tally.records += records;
  tally.lines += lines / ENDS_LINE;
}

function tableFor(separator: number): Uint16Array {
  return Uint16Array.from({ length: 8 << 8 }, (_, index) => {
    const [state, byte] = [index >> 8, index & 0xff];
    const endsRecord = (byte === LF || byte === CR) && (state & ~FILLED) !== QUOTED;
    const next = endsRecord ? FIELD_START : nextState(state & ~FILLED, byte, separator) | (state & FILLED);
    return (next << 8) | (endsRecord && state & FILLED ? ENDS_RECORD : 0) | (byte === LF ? ENDS_LINE : 0);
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
