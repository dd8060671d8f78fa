// One claim for each invoice names the record that may be approved next, and the lease that this is written under.
import type { ObjectId } from "mongodb";
import pMap from "p-map";
import { insertNew } from "../mongo/bulk.ts";
import { idText } from "../mongo/ids.ts";
import { readRecords, release } from "../queue/leases.ts";
import type { StoredRecord } from "../records/record.ts";
import type { Store } from "../records/store.ts";
import { holdsInvoice } from "./duplicates.ts";
import type { InvoiceContext } from "./rules.ts";

interface Claim {
  _id: string;
  holder: ObjectId;
  owner: string;
}

export interface Claimant {
  key: string;
  holder: ObjectId;
  /** The invoice's other records, as they were when the claimant was chosen. */
  copies: StoredRecord[];
}

/**
 * Gives the claimants that may not write yet. One that took the claim over from another job is among them: that job's
 * write is then done or will never be, and the claimant must look at the invoice's records once more.
 */
export async function claim<Wanted extends Claimant>(context: InvoiceContext, wanted: Wanted[]): Promise<Set<Wanted>> {
  const { store, owner } = context;
  const claims = store.own<Claim>("claims");
  const byClaim = new Map<Claim, Wanted>(
    wanted.map((each) => [{ _id: claimId(store, each.key), holder: each.holder, owner }, each]),
  );
  const mustWait = new Set<Wanted>();
  const takeOver = async (ours: Claim): Promise<void> => {
    const claimant = byClaim.get(ours) as Wanted;
    const earlier = await claims.findOne({ _id: ours._id });
    if (earlier?.owner === owner && idText(earlier.holder) === idText(ours.holder)) return;
    mustWait.add(claimant);
    if (!earlier) return;
    if (earlier.owner !== owner) await release(context, [earlier.holder], earlier.owner);
    // Version 0.1.0 goes by the claim's holder, so an approval that is news to this job keeps its claim.
    const [holder] = await readRecords(context, [earlier.holder]);
    const seen = claimant.copies.find(({ _id }) => idText(_id) === idText(earlier.holder));
    if (holder && seen && holdsInvoice(context, holder) && !holdsInvoice(context, seen)) return;
    await claims.replaceOne({ _id: earlier._id, holder: { $eq: earlier.holder }, owner: earlier.owner }, ours);
  };
  await pMap(await insertNew(claims, [...byClaim.keys()]), takeOver, { concurrency: 8 });
  return mustWait;
}

export async function forgetClaims(store: Store, keys: string[]): Promise<void> {
  await store.own<Claim>("claims").deleteMany({ _id: { $in: keys.map((key) => claimId(store, key)) } });
}

function claimId(store: Store, key: string): string {
  return `${store.settings.collection}/${key}`;
}
