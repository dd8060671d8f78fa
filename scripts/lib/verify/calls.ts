// The ministry allows 99 queries an invoice. They are counted before they are sent, by every queue.
import type { Collection } from "mongodb";
import type { Ministry } from "../ministry/client.ts";
import { Failure } from "../ministry/failures.ts";
import { insertNew } from "../mongo/bulk.ts";
import type { Store } from "../records/store.ts";

/** Submissions may spend only a part, so that guesses cannot keep a recheck or a reviewer from asking. */
export const CALL_BUDGET = { submissions: 70, all: 90 };

/** By an invoice's term and number. */
export function callsIn(store: Store): Collection<{ _id: string; calls: number }> {
  return store.own("calls");
}

export class Calls {
  /** Counted, and not sent. A key stands here once for each such call. */
  private readonly unsent: string[] = [];
  private readonly prepaid = new Set<string>();

  /** `connect` makes a client that tells when it sends a call. */
  constructor(
    private readonly store: Store,
    private readonly connect: (onSend?: () => void) => Ministry,
  ) {}

  /** Counts the first call of each invoice that was never asked about, in one write. Gives the other keys. */
  async prepay(keys: string[]): Promise<Set<string>> {
    const askedBefore = await insertNew(
      callsIn(this.store),
      keys.map((_id) => ({ _id, calls: 1 })),
    );
    const others = new Set(askedBefore.map(({ _id }) => _id));
    for (const key of keys) if (!others.has(key)) this.prepaid.add(key);
    return others;
  }

  /** One call about an invoice. Nothing if its budget is spent. */
  async about<Reply>(
    key: string,
    budget: number,
    ask: (ministry: Ministry) => Promise<Reply | Failure>,
  ): Promise<Reply | Failure | undefined> {
    if (!this.prepaid.delete(key) && !(await this.spend(key, budget))) return undefined;
    let isSpent = false;
    try {
      const reply = await ask(
        this.connect(() => {
          isSpent = true;
        }),
      );
      if (isThrottled(reply)) isSpent = false;
      return unlessThrottled(reply);
    } finally {
      if (!isSpent) this.unsent.push(key);
    }
  }

  /** Calls that spend no invoice's queries. */
  async uncounted<Reply>(ask: (ministry: Ministry) => Promise<Reply | Failure>): Promise<Reply | Failure> {
    return unlessThrottled(await ask(this.connect()));
  }

  async spentOn(keys: string[]): Promise<Map<string, number>> {
    if (keys.length === 0) return new Map();
    const counts = callsIn(this.store).find({ _id: { $in: keys } });
    return new Map((await counts.toArray()).map(({ _id, calls }) => [_id, calls]));
  }

  async giveBack(): Promise<void> {
    const keys = [...this.unsent.splice(0), ...this.prepaid];
    this.prepaid.clear();
    if (keys.length === 0) return;
    const refunds = keys.map((_id) => ({ updateOne: { filter: { _id }, update: { $inc: { calls: -1 } } } }));
    await callsIn(this.store).bulkWrite(refunds);
  }

  private async spend(_id: string, budget: number): Promise<boolean> {
    const { matchedCount } = await callsIn(this.store).updateOne(
      { _id, calls: { $lt: budget } },
      { $inc: { calls: 1 } },
    );
    return matchedCount === 1 || (await insertNew(callsIn(this.store), [{ _id, calls: 1 }])).length === 0;
  }
}

function isThrottled(reply: unknown): reply is Failure {
  return reply instanceof Failure && reply.reason === "rate_limited";
}

/** The client has slowed down and tried again for as long as it may. That is never a record's fault, so the run stops. */
function unlessThrottled<Reply>(reply: Reply): Reply {
  if (isThrottled(reply)) throw reply.asError();
  return reply;
}
