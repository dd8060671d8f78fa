// A job leases a record before it works on it, and writes to it only while the lease is its own.
import type { Document, Filter, ObjectId } from "mongodb";
import { updateGroups } from "../mongo/bulk.ts";
import { idText } from "../mongo/ids.ts";
import { type QueueContext, type Queued, statePath } from "./context.ts";

/** A killed job's records come back after this long. */
const LEASE_MS = 60_000;
export const RENEW_EVERY_MS = 15_000;

export interface Lease {
  owner: string;
  until: Date;
}

type Holder = Pick<QueueContext<Queued>, "keys" | "owner" | "now">;

export function leasedTo({ keys }: Holder, owner: string): Document {
  return { [`fantail.${keys.lease}.owner`]: owner };
}

export function unleased({ keys, now }: Holder): Document {
  return { [`fantail.${keys.lease}.until`]: { $not: { $gt: now() } } };
}

/** Due when the run began, so that what an overlapping run has done is not done again. */
export function freeToTake<Item extends Queued>(context: QueueContext<Item>): Document {
  const due = { [statePath(context, "due_at")]: { $not: { $gt: context.run.started_at } } };
  return { ...context.members, ...due, ...unleased(context) };
}

export function isLeased(holder: Holder, record: Queued): boolean {
  return (leaseOf(holder, record)?.until ?? 0) > holder.now();
}

export function isLeasedTo(holder: Holder, record: Queued): boolean {
  return leaseOf(holder, record)?.owner === holder.owner;
}

function leaseOf({ keys }: Holder, record: Queued): Lease | undefined {
  return Reflect.get(record.fantail ?? {}, keys.lease);
}

function newLease({ keys, owner, now }: Holder): Document {
  return { $set: { [`fantail.${keys.lease}`]: { owner, until: new Date(now().getTime() + LEASE_MS) } } };
}

function among<Item>(ids: ObjectId[], when: Document): Filter<Item> {
  return { $and: [when, { _id: { $in: ids } }] } as Filter<Item>;
}

/** Leases those of the records that match `when`, and reads them all. Those that MongoDB will not change are `refused`. */
export async function lease<Item extends Queued>(
  context: QueueContext<Item>,
  ids: ObjectId[],
  when: Document,
): Promise<{ records: Item[]; refused: Set<string> }> {
  const { refused } = await updateGroups(context.collection, ids.length > 0 ? [ids] : [], (group) => ({
    filter: among<Item>(group, when),
    update: newLease(context),
  }));
  return { records: await readRecords(context, ids), refused: new Set(refused.map(idText)) };
}

export async function readRecords<Item extends Queued>(
  { collection, projection }: QueueContext<Item>,
  ids: ObjectId[],
  when: Document = {},
): Promise<Item[]> {
  if (ids.length === 0) return [];
  return collection.find<Item>(among(ids, when), { projection, batchSize: ids.length + 1, hint: "_id_" }).toArray();
}

export async function renew<Item extends Queued>(context: QueueContext<Item>, ids: ObjectId[]): Promise<void> {
  await context.collection.updateMany(among(ids, leasedTo(context, context.owner)), newLease(context));
}

/** Ends the leases that other jobs had on these records when they were read. */
export async function revoke<Item extends Queued>(context: QueueContext<Item>, records: Item[]): Promise<void> {
  for (const record of records) {
    const owner = leaseOf(context, record)?.owner;
    if (owner && owner !== context.owner) await release(context, [record._id], owner);
  }
}

/** Ends an owner's leases, so that its outcomes for these records can no longer be written. */
export async function release<Item extends Queued>(
  context: QueueContext<Item>,
  ids: ObjectId[],
  owner: string = context.owner,
): Promise<void> {
  if (ids.length === 0) return;
  const unset = (when: Document, path: string): Promise<unknown> =>
    context.collection.updateMany(among(ids, when), { $unset: { [path]: 1 } } as Document);
  await unset(leasedTo(context, owner), `fantail.${context.keys.lease}`);
  await unset({ fantail: { $eq: {} } }, "fantail");
}
