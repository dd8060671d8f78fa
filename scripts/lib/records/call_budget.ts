// The ministry allows 99 queries an invoice. They are counted before they are sent, across every record and queue.
import type { Collection } from "mongodb";
import pMap from "p-map";
import { insertNew } from "../mongo/bulk.ts";
import type { Store } from "./store.ts";

export const CALL_BUDGET = 90;

function ledger(store: Store): Collection<{ _id: string; calls: number }> {
  return store.own("calls");
}

/** Counts one call for each invoice key, and says for each whether it may be made. */
export async function spendCalls(store: Store, keys: string[]): Promise<boolean[]> {
  const entries = keys.map((key) => ({ _id: key, calls: 1 }));
  const askedBefore = new Set(await insertNew(ledger(store), entries));
  const spend = async (_id: string): Promise<boolean> =>
    (await ledger(store).updateOne({ _id, calls: { $lt: CALL_BUDGET } }, { $inc: { calls: 1 } })).matchedCount === 1;
  if (askedBefore.size === 0) return keys.map(() => true);
  return pMap(entries, (entry) => !askedBefore.has(entry) || spend(entry._id), { concurrency: 8 });
}

export async function callsSpent(store: Store, keys: string[]): Promise<Map<string, number>> {
  if (keys.length === 0) return new Map();
  const entries = await ledger(store)
    .find({ _id: { $in: keys } })
    .toArray();
  return new Map(entries.map(({ _id, calls }) => [_id, calls]));
}

/** Gives back calls that were counted and never sent. */
export async function refundCalls(store: Store, keys: string[]): Promise<void> {
  if (keys.length === 0) return;
  await ledger(store).bulkWrite(
    keys.map((_id) => ({ updateOne: { filter: { _id }, update: { $inc: { calls: -1 } } } })),
  );
}
