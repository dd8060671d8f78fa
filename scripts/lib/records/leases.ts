import type { Filter, ObjectId } from "mongodb";
import { updateGroups } from "../mongo/bulk.ts";
import { idText } from "../mongo/ids.ts";
import type { Desk } from "./desk.ts";
import { type StoredRecord, WORKING_FIELDS } from "./record.ts";

/** A killed job's records come back after this long. */
const LEASE_MS = 60_000;
export const RENEW_EVERY_MS = 15_000;

function newLease({ store, owner }: Desk): { "fantail.lease": { owner: string; until: Date } } {
  return { "fantail.lease": { owner, until: new Date(store.now().getTime() + LEASE_MS) } };
}

/** Leases those of the records that match `when`, and reads them all. Those that MongoDB will not change are `refused`. */
export async function lease(
  desk: Desk,
  ids: ObjectId[],
  when: Filter<StoredRecord>,
): Promise<{ records: StoredRecord[]; refused: Set<string> }> {
  const { refused } = await updateGroups(desk.store.records, [ids], (group) => ({
    filter: { ...when, _id: { $in: group } },
    update: { $set: newLease(desk) },
  }));
  return { records: await readRecords(desk, ids), refused: new Set(refused.map(idText)) };
}

export function readRecords(desk: Desk, ids: ObjectId[], when: Filter<StoredRecord> = {}): Promise<StoredRecord[]> {
  return desk.store.records
    .find({ _id: { $in: ids }, ...when }, { projection: WORKING_FIELDS, batchSize: ids.length + 1, hint: "_id_" })
    .toArray();
}

export function isLeased({ store }: Desk, { fantail }: StoredRecord): boolean {
  return !!fantail?.lease && fantail.lease.until > store.now();
}

export function isLeasedTo(desk: Desk, record: StoredRecord): boolean {
  return record.fantail?.lease?.owner === desk.owner;
}

export async function renew(desk: Desk, ids: ObjectId[]): Promise<void> {
  await desk.store.records.updateMany(
    { _id: { $in: ids }, "fantail.lease.owner": desk.owner },
    { $set: newLease(desk) },
  );
}

/** Ends an owner's leases, so that its verdicts on these records can no longer be written. */
export async function release({ store }: Desk, ids: ObjectId[], owner: string): Promise<void> {
  if (ids.length === 0) return;
  await store.records.updateMany(
    { _id: { $in: ids }, "fantail.lease.owner": owner },
    { $unset: { "fantail.lease": 1 } },
  );
  await store.records.updateMany({ _id: { $in: ids }, fantail: { $eq: {} } }, { $unset: { fantail: 1 } });
}
