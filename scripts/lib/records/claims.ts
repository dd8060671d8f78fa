// One claim for each invoice names the record that may be approved for it, and the lease that it is written under.
import type { Collection, ObjectId } from "mongodb";
import { insertNew } from "../mongo/bulk.ts";
import type { Desk } from "./desk.ts";
import { release } from "./leases.ts";
import type { StoredRecord } from "./record.ts";

interface Claim {
  _id: string;
  holder: ObjectId;
  owner: string;
}

export interface Claimant {
  key: string;
  record: StoredRecord;
}

function claims(desk: Desk): Collection<Claim> {
  return desk.store.own("claims");
}

/**
 * Claims each invoice for its record, and gives back the claimants that lost. An earlier claim is believed only while
 * `holdsApproval` says so of its holder.
 */
export async function claim<Wanted extends Claimant>(
  desk: Desk,
  wanted: Wanted[],
  holdsApproval: (holder: ObjectId, key: string) => Promise<boolean>,
): Promise<Set<Wanted>> {
  const byClaim = new Map<Claim, Wanted>(
    wanted.map((each) => [
      { _id: `${desk.store.settings.collection}/${each.key}`, holder: each.record._id, owner: desk.owner },
      each,
    ]),
  );
  const lost = new Set<Wanted>();
  for (const ours of await insertNew(claims(desk), [...byClaim.keys()])) {
    const claimant = byClaim.get(ours) as Wanted;
    if (!(await takeOver(desk, ours, (holder) => holdsApproval(holder, claimant.key)))) lost.add(claimant);
  }
  return lost;
}

async function takeOver(desk: Desk, ours: Claim, isApproved: (holder: ObjectId) => Promise<boolean>): Promise<boolean> {
  const earlier = await claims(desk).findOne({ _id: ours._id });
  if (!earlier) return false;
  // With its lease ended, the earlier holder's approval has either been written or never will be.
  const isOurs = earlier.owner === ours.owner && String(earlier.holder) === String(ours.holder);
  if (!isOurs) await release(desk, [earlier.holder], earlier.owner);
  if (await isApproved(earlier.holder)) return false;
  const filter = { _id: earlier._id, holder: { $eq: earlier.holder }, owner: earlier.owner };
  return (await claims(desk).replaceOne(filter, ours)).matchedCount === 1;
}
