import { Binary, type Document, ObjectId } from "mongodb";
import { invoiceKey } from "../ministry/term.ts";
import { readDate } from "../ministry/typed_date.ts";
import { readNumber, SYMBOL_DASHES } from "../ministry/typed_invoice.ts";
import { onlyReading, storedText, UNCLEAR } from "../ministry/typed_text.ts";
import { idText } from "../mongo/ids.ts";
import type { Desk } from "../records/desk.ts";
import { ANY_SPELLING } from "../records/indexes.ts";
import { KINDS, STATUS_FIELD, type StoredRecord, WORKING_FIELDS } from "../records/record.ts";

/** The approved and undecided records of each invoice number, however it is spelt in them, other than `known`. */
export async function findCopies(
  desk: Desk,
  numbers: string[],
  known: ObjectId[],
): Promise<Map<string, StoredRecord[]>> {
  if (numbers.length === 0) return new Map();
  const spellings = numbers.flatMap((number) => [
    number,
    new Binary(Buffer.from(number)),
    ...SYMBOL_DASHES.map((dash) => number.slice(0, 2) + dash + number.slice(2)),
  ]);
  // $expr keeps the planner off the status index, which would read every approved record.
  const matters = {
    $and: [isExactly("tag", [KINDS.invoice.tag]), { $not: isExactly(STATUS_FIELD, desk.words.anyOf("rejected").$in) }],
  };
  // An id that holds text would hide its look-alikes too.
  const hidden = known.filter((id) => id instanceof ObjectId);
  const found = desk.store.records.find(
    { "data.invNum": { $in: spellings }, $nor: [{ _id: { $in: hidden } }], $expr: matters },
    { collation: ANY_SPELLING, projection: WORKING_FIELDS },
  );
  const others = new Set(known.filter((id) => !(id instanceof ObjectId)).map(idText));
  const copies = new Map<string, StoredRecord[]>();
  for await (const record of found) {
    if (others.has(idText(record._id))) continue;
    for (const number of numbersIn(record)) copies.set(number, [...(copies.get(number) ?? []), record]);
  }
  return copies;
}

/** The collation holds for the whole query, and takes "-1" for "1". It leaves hashes alone. */
function isExactly(field: string, values: unknown[]): Document {
  const hash = (value: unknown): Document => ({ $toHashedIndexKey: value });
  return { $in: [hash(`$${field}`), values.map((value) => hash({ $literal: value }))] };
}

/** The collation passes over more punctuation than the reader does, and what it found is a copy all the same. */
function numbersIn(record: StoredRecord): string[] {
  const bare = storedText(record.data.invNum)
    .normalize("NFKD")
    .toUpperCase()
    .replace(/[^A-Z\d]/g, "");
  return [...new Set([bare, ...readNumber(record.data.invNum)])];
}

/** Whether an approved record with the right number is of the same term. Unclear if its date does not say. */
export function isSameInvoice(record: StoredRecord, key: string): boolean | "unclear" {
  const days = readDate(record.data.invDate);
  if (days.length === 0 || days.includes(UNCLEAR)) return "unclear";
  const number = key.slice(-10);
  const same = days.filter((day) => invoiceKey({ number, day }) === key);
  return same.length === 0 ? false : same.length === days.length || "unclear";
}

export function hasNumber(record: StoredRecord, key: string): boolean {
  return onlyReading(readNumber(record.data.invNum)) === key.slice(-10);
}
