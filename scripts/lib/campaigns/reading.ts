// Reads a campaign's records a batch at a time, so that a million take no more memory than a thousand.
import type { Document, FindOptions } from "mongodb";
import { inChunks } from "../mongo/bulk.ts";
import type { StoredRecord } from "../records/record.ts";
import { readStatusWords } from "../records/statuses.ts";
import type { Store } from "../records/store.ts";
import type { Entry } from "../records/verdict.ts";
import { recordsOf } from "./holders.ts";
import { type Campaign, ENTRY_PERSON } from "./store.ts";

const BATCH = 2000;

export type Entered = StoredRecord & { fantail: { entry: Entry } };

export function inBatches<Read extends Document = StoredRecord>(
  store: Store,
  filter: Document,
  options: FindOptions,
): AsyncIterable<Read[]> {
  return inChunks(store.records.find<Read>(filter, { ...options, batchSize: BATCH, allowDiskUse: true }), BATCH);
}

/** Matches the records that have entries. */
export async function enteredFilter(store: Store): Promise<Document> {
  const words = await readStatusWords(store, "invoice");
  return { [store.path.status]: words.anyOf("approved"), [ENTRY_PERSON]: { $exists: true } };
}

/** Each person's records come together, so that people can be counted without keeping them. */
export async function* enteredByPerson(store: Store, campaign: Campaign, more: string[]): AsyncIterable<Entered[]> {
  const filter = recordsOf(store, campaign, await enteredFilter(store));
  const projection = store.project(["created"], ["entry.person", "entries", ...more]);
  yield* inBatches<Entered>(store, filter, { projection, sort: { [ENTRY_PERSON]: 1, _id: 1 } });
}

/** As `2027-03-31 18:00:00`. Empty for a record that does not say when it was made. */
export function taipeiTime(time: Date | number): string {
  const shifted = new Date(Number(time) + 8 * 3_600_000);
  return shifted.getUTCFullYear() <= 9999 ? shifted.toISOString().slice(0, 19).replace("T", " ") : "";
}
