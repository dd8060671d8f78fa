// Finds the other records of an invoice, however its number is stored in them, without a write to any.
import { type Document, type FindOptions, ObjectId } from "mongodb";
import { invoiceKey } from "../ministry/term.ts";
import { readDate } from "../ministry/typed_date.ts";
import { readIdentity } from "../ministry/typed_invoice.ts";
import { storedText, UNCLEAR } from "../ministry/typed_text.ts";
import { idText } from "../mongo/ids.ts";
import type { RecordContext } from "./context.ts";
import { ANY_SPELLING } from "./indexes.ts";
import type { StoredRecord } from "./record.ts";
import { type Store, workingFields } from "./store.ts";

/** The collation sorts this after every other character. */
const LAST = "\uffff";
const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

const prefixedByStore = new WeakMap<Store, Promise<Map<string, ObjectId[]>>>();

type Searcher = Pick<RecordContext, "store" | "projection" | "numberIndex">;

/** The invoice records that hold each of the numbers, apart from those with the `known` ids. */
export async function findCopies(
  context: Searcher,
  numbers: string[],
  known: ObjectId[],
): Promise<Map<string, StoredRecord[]>> {
  const copies = new Map<string, StoredRecord[]>(numbers.map((number) => [number, []]));
  if (numbers.length === 0) return copies;
  const { store, projection } = context;
  // Under the collation, an id that holds text would hide its look-alikes too.
  const hidden = { $nor: [{ _id: { $in: known.filter((id) => id instanceof ObjectId) } }] };
  const starting = within(
    store,
    [...copies.keys()].map((number) => [number, number + LAST]),
  );
  const [found, byNumber] = await Promise.all([
    store.records.find({ ...starting, ...hidden }, { ...byNumberIndex(context), projection }).toArray(),
    prefixedIn(context),
  ]);
  const ids = numbers.flatMap((number) => byNumber.get(number) ?? []);
  if (ids.length > 0) found.push(...(await store.records.find({ _id: { $in: ids } }, { projection }).toArray()));
  const seen = new Set(found.length > 0 ? known.map(idText) : []);
  for (const record of found) {
    if (store.kindOf(record) !== "invoice" || seen.has(idText(record._id))) continue;
    seen.add(idText(record._id));
    for (const number of numbersIn(record)) copies.get(number)?.push(record);
  }
  return copies;
}

/** Begins the slow part of a job's first search, so that it runs beside the first call. `findCopies` meets its error. */
export function prepareToFindCopies(context: Searcher): void {
  prefixedIn(context).catch(() => {});
}

/** All records of these records' invoices, themselves included, as they are now and with their receipts. */
export async function recordsOfInvoices(context: RecordContext, records: StoredRecord[]): Promise<StoredRecord[]> {
  const keys = [...new Set(records.flatMap((record) => invoiceKeyOf(record) ?? []))];
  const withReceipts = { ...context, projection: workingFields(context.store, "receipt") };
  const copies = await findCopies(
    withReceipts,
    keys.map((key) => key.slice(-10)),
    [],
  );
  return keys.flatMap((key) => (copies.get(key.slice(-10)) ?? []).filter((copy) => isSameInvoice(copy, key) === true));
}

/** Those of the records whose number is in a record that is not among them. Few have one, and this reads no others. */
export async function withCopies(context: Searcher, records: StoredRecord[]): Promise<StoredRecord[]> {
  const numbers = records.map((record) => readIdentity(record)?.number);
  const copies = await findCopies(
    context,
    numbers.filter((number) => number !== undefined),
    records.map(({ _id }) => _id),
  );
  return records.filter((_, at) => copies.get(numbers[at] ?? "")?.length);
}

export function invoiceKeyOf(record: StoredRecord): string | undefined {
  const invoice = readIdentity(record);
  return invoice && invoiceKey(invoice);
}

/** Without the hint, MongoDB plans each range by itself, which takes four times as long. */
function byNumberIndex({ numberIndex }: Searcher): FindOptions {
  return { collation: ANY_SPELLING, hint: numberIndex };
}

function prefixedIn(context: Searcher): Promise<Map<string, ObjectId[]>> {
  const prefixed = prefixedByStore.get(context.store) ?? findPrefixed(context.store, byNumberIndex(context));
  prefixedByStore.set(context.store, prefixed);
  return prefixed;
}

/**
 * The records whose stored value does not start with its number: it has a label, a formula or a barcode's term in
 * front, or is binary. In the index they sort into the gaps between those that start with two letters and a digit.
 */
async function findPrefixed(store: Store, search: FindOptions): Promise<Map<string, ObjectId[]>> {
  const pairs = LETTERS.flatMap((first) => LETTERS.map((second) => first + second));
  const gaps = [...pairs, LAST].map((pair, at): [string, string] => [at ? `${pairs[at - 1]}9${LAST}` : "", `${pair}0`]);
  const options = { ...search, projection: store.project(["inv_num"]) };
  const filters = [within(store, gaps), { [store.path.inv_num]: { $type: "binData" } }];
  const byNumber = new Map<string, ObjectId[]>();
  for (const filter of filters) {
    for await (const record of store.records.find(filter, options)) {
      for (const number of numbersIn(record)) byNumber.set(number, [...(byNumber.get(number) ?? []), record._id]);
    }
  }
  return byNumber;
}

function within(store: Store, ranges: [from: string, before: string][]): Document {
  return { $or: ranges.map(([$gte, $lt]) => ({ [store.path.inv_num]: { $gte, $lt } })) };
}

function numbersIn(record: StoredRecord): Set<string> {
  const bare = storedText(record.inv_num)
    .normalize("NFKD")
    .toUpperCase()
    .replace(/[^A-Z\d]/g, "");
  return new Set(bare.match(/[A-Z]{2}\d{8}/g));
}

/** Whether a record with the right number is of the same term. Unclear if its date does not say. */
export function isSameInvoice(record: StoredRecord, key: string): boolean | "unclear" {
  const days = readDate(record.inv_date);
  if (days.length === 0 || days.includes(UNCLEAR)) return "unclear";
  const number = key.slice(-10);
  const same = days.filter((day) => invoiceKey({ number, day }) === key);
  return same.length === 0 ? false : same.length === days.length || "unclear";
}
