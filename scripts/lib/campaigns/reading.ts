// Reads a campaign's records a batch at a time, so that a million take no more memory than a thousand.

import type { Document, FindOptions, ObjectId } from "mongodb";
import { inChunks } from "../mongo/bulk.ts";
import { UTC_OFFSET_MS } from "../platform/calendar.ts";
import type { Field, Values } from "../records/fields.ts";
import { readStatusWords } from "../records/statuses.ts";
import type { Store } from "../records/store.ts";
import { recordsOf } from "./holders.ts";
import { type Campaign, ENTRY_PERSON } from "./store.ts";

const BATCH = 500;

/** What can be read of fantail's own fields, beside the record's. */
const KEPT = {
  person: `$${ENTRY_PERSON}`,
  entries: "$fantail.entries",
  amount: "$fantail.entry.amount",
  seller_name: "$fantail.receipt.seller_name",
  seller_ban: "$fantail.receipt.seller_ban",
  total: "$fantail.receipt.total",
  items: "$fantail.receipt.items.description",
  due_at: "$fantail.check.due_at",
  erased_at: "$fantail.erased.at",
  rechecked: { $and: ["$fantail.recheck", { $not: "$fantail.recheck.reason" }] },
};

export interface Row
  extends Values,
    Partial<Record<"person" | "amount" | "seller_name" | "seller_ban" | "total", string>> {
  _id: ObjectId;
  entries?: number;
  items?: string[];
  due_at?: Date;
  erased_at?: Date;
  rechecked?: boolean;
}

type Column = Field | keyof typeof KEPT;

/** MongoDB sends each record's values as a list, since decoding their names would take half of the time. */
export async function* inBatches(
  store: Store,
  filter: Document,
  columns: readonly Column[],
  options: FindOptions = {},
): AsyncIterable<Row[]> {
  const sourceOf = (column: Column): unknown =>
    column in KEPT ? KEPT[column as keyof typeof KEPT] : `$${store.path[column as Field]}`;
  const projection = { row: columns.map(sourceOf) };
  const cursor = store.records.find<{ _id: ObjectId; row: unknown[] }>(filter, {
    ...options,
    projection,
    batchSize: BATCH,
    allowDiskUse: true,
  });
  for await (const batch of inChunks(cursor, BATCH)) {
    yield batch.map(({ _id, row }) => {
      const named: Row & Document = { _id };
      for (const [at, value] of row.entries()) named[columns[at] as string] = value ?? undefined;
      return named;
    });
  }
}

/** Matches the records that have entries. */
export async function enteredFilter(store: Store): Promise<Document> {
  const words = await readStatusWords(store, "invoice");
  return { [store.path.status]: words.anyOf("approved"), [ENTRY_PERSON]: { $exists: true } };
}

/** Each person's records come together, so that people can be counted without keeping them. */
export async function* enteredByPerson(store: Store, campaign: Campaign, more: Column[]): AsyncIterable<Row[]> {
  const filter = recordsOf(store, campaign, await enteredFilter(store));
  yield* inBatches(store, filter, ["created", "person", "entries", ...more], { sort: { [ENTRY_PERSON]: 1, _id: 1 } });
}

/** As `2027-03-31 18:00:00`. Empty for a record that does not say when it was made. */
export function taipeiTime(time: Date | number): string {
  const shifted = new Date(Number(time) + UTC_OFFSET_MS.Taipei);
  return shifted.getUTCFullYear() <= 9999 ? shifted.toISOString().slice(0, 19).replace("T", " ") : "";
}
