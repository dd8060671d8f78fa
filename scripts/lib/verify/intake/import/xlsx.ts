// Streams the cells of a workbook (ECMA-376). The libraries that read whole workbooks keep every cell in memory.
import { posix } from "node:path";
import { Parser } from "saxen";
import { type Entry, openPromise, type ZipFile } from "yauzl";
import { InputError, messageOf } from "../../../platform/errors.ts";
import type { Cell, OnRead, Row, Table } from "./table.ts";

const MOST_UNPACKED_MB = 2000;
const MOST_SHARED_TEXT_MB = 500;
const MOST_PARTS = 10_000;
const LONGEST_ELEMENT = 2 ** 20;
const COLUMNS = 16_384;
const DAYS_FROM_1900_TO_1904 = 1462;

type Attributes = Record<string, string | undefined>;

interface Hooks {
  open?(name: string, attributes: () => Attributes): void;
  /** `text` is that of the values and text runs since the last cell or shared string ended. */
  close?(name: string, text: string): void;
}

/** The visible sheets, in order. */
export async function* xlsxTables(place: string, onRead: OnRead): AsyncGenerator<Table> {
  const zip = await openPromise(place, { autoClose: false }).catch(notAWorkbook);
  try {
    const book = new Workbook(zip, await partsOf(zip).catch(notAWorkbook), onRead);
    const links = await book.elements("xl/_rels/workbook.xml.rels", "Relationship");
    const partOf = (link?: Attributes): string => posix.resolve("/xl", link?.Target ?? "").slice(1);
    const strings = await book.sharedStrings(partOf(links.find(({ Type }) => Type?.endsWith("/sharedStrings"))));
    const [settings] = await book.elements("xl/workbook.xml", "workbookPr");
    const dayOffset = ["1", "true"].includes(settings?.date1904 ?? "") ? DAYS_FROM_1900_TO_1904 : 0;
    for (const { name, state = "visible", id } of await book.elements("xl/workbook.xml", "sheet")) {
      const part = partOf(links.find(({ Id }) => Id === id));
      if (state === "visible") yield { sheet: name, dayOffset, chunks: book.rows(part, strings) };
    }
  } finally {
    zip.close();
  }
}

function notAWorkbook(error: unknown): never {
  if (error instanceof InputError) throw error;
  // The XML parser's messages can quote a cell.
  const cause = /^[\w ./]*/.exec(messageOf(error))?.[0].trim();
  throw new InputError("path", `cannot be read as a workbook (${cause}). Save it again as .xlsx, with no password`);
}

async function partsOf(zip: ZipFile): Promise<Map<string, Entry>> {
  if (zip.entryCount > MOST_PARTS) throw new Error("too many parts");
  const parts = new Map<string, Entry>();
  for await (const entry of zip.eachEntry()) parts.set(entry.fileName, entry);
  return parts;
}

class Workbook {
  private unpacked = 0;
  private readonly size: number;

  constructor(
    private readonly zip: ZipFile,
    private readonly parts: Map<string, Entry>,
    private readonly onRead: OnRead,
  ) {
    // yauzl fails a part that grows beyond the size that it states.
    this.size = [...parts.values()].reduce((sum, part) => sum + part.uncompressedSize, 0);
    if (this.size > MOST_UNPACKED_MB * 1e6) throw tooLarge(`is over ${MOST_UNPACKED_MB} MB when unpacked`);
  }

  /** The attributes of each element of one name, without their prefixes. */
  async elements(part: string, wanted: string): Promise<Attributes[]> {
    const found: Attributes[] = [];
    await this.readWhole(part, {
      open(name, attributes) {
        if (name !== wanted || found.length > MOST_PARTS) return;
        found.push(Object.fromEntries(Object.entries(attributes()).map(([key, value]) => [unprefixed(key), value])));
      },
    });
    return found;
  }

  async sharedStrings(part: string): Promise<PackedStrings> {
    const strings = new PackedStrings();
    const size = this.parts.get(part)?.uncompressedSize ?? 0;
    if (size > MOST_SHARED_TEXT_MB * 1e6) throw tooLarge(`holds over ${MOST_SHARED_TEXT_MB} MB of text`);
    if (size > 0) await this.readWhole(part, { close: (name, text) => name === "si" && strings.push(text) });
    return strings;
  }

  async *rows(part: string, strings: PackedStrings): AsyncGenerator<Row[]> {
    const rows: Row[] = [];
    let row: Row = { line: 0, cells: [] };
    let column = -1;
    let type: string | undefined;
    const parsing = this.read(part, {
      open(name, attributes) {
        if (name === "row") [row, column] = [{ line: Number(attributes().r ?? row.line + 1), cells: [] }, -1];
        if (name !== "c") return;
        const { r: address, t } = attributes();
        [column, type] = [address ? columnOf(address) : column + 1, t];
      },
      close(name, text) {
        if (name === "row") rows.push(row);
        if (name === "c" && text !== "" && column < COLUMNS) row.cells[column] = cellOf(type, text, strings);
      },
    });
    for await (const _ of parsing) yield rows.splice(0);
  }

  private async readWhole(part: string, hooks: Hooks): Promise<void> {
    for await (const _ of this.read(part, hooks));
  }

  /** Pauses after each piece of the part. */
  private async *read(part: string, hooks: Hooks): AsyncGenerator<void> {
    let sinceLastValue = 0;
    const parser = parserWith(hooks, () => {
      sinceLastValue = 0;
    });
    const decoder = new TextDecoder();
    try {
      const entry = this.parts.get(part);
      if (!entry) throw new Error(`it has no ${part}`);
      for await (const bytes of await this.zip.openReadStreamPromise(entry)) {
        sinceLastValue += bytes.length;
        if (sinceLastValue > LONGEST_ELEMENT) throw new Error("a cell is too long");
        parser.write(decoder.decode(bytes, { stream: true }));
        this.unpacked += bytes.length;
        this.onRead(this.unpacked, this.size);
        yield;
      }
      parser.end();
    } catch (error) {
      notAWorkbook(error);
    }
  }
}

function tooLarge(problem: string): InputError {
  return new InputError("path", `${problem}; split it into several files`);
}

function parserWith({ open, close }: Hooks, onProgress: () => void): Parser {
  let [text, isInText, isInPhonetics] = ["", false, false];
  const parser = new Parser();
  parser.on("openTag", (tag, attributes, decode) => {
    const name = unprefixed(tag);
    isInPhonetics ||= name === "rPh";
    isInText = (name === "t" || name === "v") && !isInPhonetics;
    open?.(name, name === "sheet" ? () => ({ ...attributes(), name: decode(attributes().name ?? "") }) : attributes);
  });
  parser.on("text", (raw, decode) => {
    if (isInText) text += decode(raw);
  });
  parser.on("cdata", (raw) => {
    if (isInText) text += raw;
  });
  parser.on("closeTag", (tag) => {
    const name = unprefixed(tag);
    isInText = false;
    isInPhonetics &&= name !== "rPh";
    close?.(name, text);
    if (name === "c" || name === "si") text = "";
    if (text === "") onProgress();
  });
  return parser;
}

function unprefixed(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

/** A is 0, and AA is 26. */
function columnOf(address: string): number {
  let column = 0;
  for (let at = 0; address.charCodeAt(at) > 64; at++) column = column * 26 + (address.charCodeAt(at) & 31);
  return column - 1;
}

function cellOf(type: string | undefined, value: string, strings: PackedStrings): Cell {
  if (type === undefined || type === "n") return Number(value);
  const text = type === "s" ? strings.at(Number(value)) : value;
  if (!text.includes("_x")) return text;
  // How the format writes a character that XML cannot hold.
  return text.replace(/_x([0-9A-F]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

const STRINGS_PER_BLOCK = 4096;

/** A million rows share some four million strings, which take a fifth of the memory as bytes. */
class PackedStrings {
  private readonly blocks: { bytes: Buffer; ends: Uint32Array }[] = [];
  private last: string[] = [];

  push(text: string): void {
    if (this.last.push(text) < STRINGS_PER_BLOCK) return;
    const ends = new Uint32Array(STRINGS_PER_BLOCK);
    for (const [at, each] of this.last.entries()) ends[at] = (ends[at - 1] ?? 0) + Buffer.byteLength(each);
    this.blocks.push({ bytes: Buffer.from(this.last.join("")), ends });
    this.last = [];
  }

  at(index: number): string {
    const [number, at] = [Math.floor(index / STRINGS_PER_BLOCK), index % STRINGS_PER_BLOCK];
    const block = this.blocks[number];
    if (block) return block.bytes.toString("utf8", block.ends[at - 1] ?? 0, block.ends[at]);
    const text = number === this.blocks.length ? this.last[at] : undefined;
    if (text === undefined) throw new Error("a cell names text that is missing");
    return text;
  }
}
