// One job at a time writes a campaign's entries or changes its rules. The lock is on the campaign's own document, so
// taking it also reads the rules that hold.
import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { Document } from "mongodb";
import type { Store } from "../records/store.ts";
import { type Campaign, campaignsIn } from "./store.ts";

/** How long a killed job keeps the others waiting. */
const LOCK_MS = 10_000;
/** Time for a write that began just before its lock ran out. */
const MARGIN_MS = 1000;
const MOST_WAIT_MS = 120_000;

export interface Lock {
  campaign: Campaign;
  /**
   * Extends the lock, and notes whose entries the next job must put right if this one dies. Gives a filter that matches
   * only while the lock lasts, by MongoDB's clock, so that a job that was frozen writes nothing when it wakes.
   */
  prepareWrite(unsettled: string[]): Promise<Document>;
}

/** `work` gives the fields to store as the lock is released. */
export async function withLock(
  store: Store,
  _id: string,
  work: (lock: Lock) => Promise<Partial<Campaign>>,
): Promise<void> {
  const campaigns = campaignsIn(store);
  const owner = randomUUID();
  const ours = { _id, "lock.owner": owner };
  const fromNow = (ms: number): Date => new Date(store.now().getTime() + ms);
  const lost = (): Error =>
    new Error("This job stood still for so long that it lost the campaign's lock. Run it again.");

  let campaign: Campaign | null = null;
  for (const giveUp = fromNow(MOST_WAIT_MS); ; await setTimeout(5 + Math.random() * 40)) {
    const free = { _id, "lock.until": { $not: { $gt: fromNow(-MARGIN_MS) } } };
    campaign = await campaigns.findOneAndUpdate(free, { $set: { lock: { owner, until: fromNow(LOCK_MS) } } });
    if (campaign) break;
    if (store.now() > giveUp) throw new Error("Other jobs have held the campaign's lock for two minutes.");
  }
  try {
    const $set = await work({
      campaign,
      async prepareWrite(unsettled) {
        const until = fromNow(LOCK_MS);
        const { matchedCount } = await campaigns.updateOne(ours, { $set: { "lock.until": until, unsettled } });
        if (matchedCount === 0) throw lost();
        return { $expr: { $lt: ["$$NOW", until] } };
      },
    });
    if ((await campaigns.updateOne(ours, { $set, $unset: { lock: 1 } })).matchedCount === 0) throw lost();
  } catch (error) {
    await campaigns.updateOne(ours, { $unset: { lock: 1 } }).catch(() => {});
    throw error;
  }
}
