// Which column holds what, and what a spreadsheet has done to its cells.
import * as z from "zod";
import { narrow } from "../../../ministry/typed_text.ts";
import { InputError } from "../../../platform/errors.ts";
import type { Cell } from "./table.ts";

/** Beside our own names. Of two headers for one field, the earlier is read, and the other where that is blank. */
const USUAL_HEADERS = {
  inv_num: ["發票號碼", "發票字軌號碼", "invoice number"],
  inv_date: ["發票日期", "發票開立日期", "invoice date"],
  random_number: ["隨機碼", "發票隨機碼"],
  qr: [],
  name: ["姓名"],
  email: ["信箱", "電子信箱", "電子郵件"],
  phone: ["手機", "手機號碼", "行動電話", "電話", "聯絡電話"],
  user_id: ["會員編號"],
  campaign: [],
  created: ["登錄時間"],
} satisfies Record<string, string[]>;

export type Column = keyof typeof USUAL_HEADERS;
export const COLUMNS = Object.keys(USUAL_HEADERS) as Column[];
const NEEDED: Column[] = ["inv_num", "inv_date", "random_number"];

export const columnsInput = z
  .strictObject(
    Object.fromEntries(
      COLUMNS.map((column) => [column, z.string().max(200).optional().describe(`The header of ${column}.`)]),
    ),
    `must map ${COLUMNS.join(", ")} to headers, as in {"inv_num": "No."}`,
  )
  .optional()
  .describe("The file's headers, where they are not the usual ones.");

/** What is left of a long number that a spreadsheet has rounded, or of a formula that failed. */
const SPOILT = /^(\d([.,]\d+)?E\+\d+|#(N\/A|[A-Z/0]+[!?]|#+))$/i;
/** Spreadsheets keep 15 digits. */
const LARGEST_EXACT = 1e15;

/** Knows a file's headers: the usual ones, and those that `given` names in their place. */
export class Headers {
  private readonly spellings: [Column, string[]][];

  constructor(private readonly given: Partial<Record<Column, string>>) {
    const taken = Object.values(given).flatMap((header) => (header ? plain(header) : []));
    this.spellings = COLUMNS.map((column) => {
      const usual = [column, ...USUAL_HEADERS[column]].map(plain).filter((header) => !taken.includes(header));
      return [column, given[column] ? [plain(given[column])] : usual];
    });
  }

  /** The positions of each column that the row names. */
  find(cells: Cell[]): Map<Column, number[]> {
    const headers = cells.map(plain);
    const positions = (spelling: string): number[] => headers.flatMap((header, at) => (header === spelling ? at : []));
    const found = this.spellings.map(([column, spellings]) => [column, spellings.flatMap(positions)] as const);
    return new Map(found.filter(([, at]) => at.length > 0));
  }

  /** The columns that a header row must have, and that these lack. */
  missing(found: Map<Column, number[]>): string[] {
    const wanted = COLUMNS.filter((column) => this.given[column] || (!found.has("qr") && NEEDED.includes(column)));
    return wanted
      .filter((column) => !found.has(column))
      .map((column) => `${column} (${this.given[column] ?? USUAL_HEADERS[column][0]})`);
  }
}

/** Case, width, spaces, punctuation and a remark in brackets do not matter: "Inv. Num (required)*" is inv_num. */
function plain(header: Cell): string {
  return narrow(String(header).slice(0, 200))
    .toLowerCase()
    .replace(/(?<=.)\([^(]*\)[\s*"]*$/, "")
    .replace(/[^\p{L}\p{N}]/gu, "");
}

/** The cell as its owner typed it. */
export function textOf(column: Column, cell: Cell, dayOffset: number): string {
  const isDay = column === "inv_date" || column === "created";
  if (typeof cell === "number" && cell >= LARGEST_EXACT) throw spoilt(column);
  const text = typeof cell === "number" ? String(isDay && cell < 60_000 ? cell + dayOffset : cell) : unguarded(cell);
  if (SPOILT.test(text) && column !== "random_number") throw spoilt(column);
  if (column === "inv_date") return text.replace(/^(\d{5})\.\d+$/, "$1");
  if (column === "random_number") return /^\d{1,3}$/.test(narrow(text)) ? narrow(text).padStart(4, "0") : text;
  if (column === "phone" && text[0] !== "0")
    return text.replace(/^(\d+)\.0$/, "$1").replace(/^(9\d\d)[,.\s]?(\d{3})[,.\s]?(\d{3})$/, "0$1$2$3");
  return text;
}

/** ="0123" and '0123 are how people keep a spreadsheet from changing a value. */
function unguarded(cell: string): string {
  const text = cell.trim();
  return text[0] === "=" || text[0] === "'" ? text.replace(/^="(.*)"$|^'(?=[\d=+@-])/, "$1") : text;
}

function spoilt(column: Column): InputError {
  return new InputError(column, "was rounded or lost by a spreadsheet; export it again with that column as text");
}
