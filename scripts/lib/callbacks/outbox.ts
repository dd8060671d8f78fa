// Records with events to post, as a queue on the common mechanism. It has its own lease, so it holds up no verdict.

import { randomUUID } from "node:crypto";
import type { Document } from "mongodb";
import { groupAlike, updateGroups } from "../mongo/bulk.ts";
import { DAY_MS } from "../platform/calendar.ts";
import { newRun, type QueueContext, type QueueState } from "../queue/context.ts";
import { leasedTo } from "../queue/leases.ts";
import type { Result, Task, Worker } from "../queue/worker.ts";
import { usesCampaigns } from "../records/entries.ts";
import { ensureIndexes, type Indexes } from "../records/indexes.ts";
import { ofEach, type StoredRecord } from "../records/record.ts";
import type { Store } from "../records/store.ts";
import { type CallbackEvent, eventsOf } from "./events.ts";
import type { post } from "./post.ts";

const DUE_AT = "fantail.callback.due_at";

const OUTBOX_INDEX: Indexes = () => [
  { name: "fantail_callback", key: { [DUE_AT]: 1 }, partialFilterExpression: { [DUE_AT]: { $exists: true } } },
];

type Outbox = QueueContext<StoredRecord>;

interface Delivery extends Result<StoredRecord> {
  /** What is kept as `fantail.callback`. `sent` counts the entries of the history that have been dealt with. */
  state: Partial<QueueState> & { sent: number };
}

export async function openOutbox(store: Store, dryRun: boolean): Promise<Outbox> {
  await ensureIndexes(store, OUTBOX_INDEX);
  const history = ["at", "status", "reason", "message", "entries"].map((field) => `history.${field}`);
  return {
    keys: { state: "callback", lease: "callback_lease" },
    noun: "record",
    collection: store.records,
    members: { [DUE_AT]: { $exists: true } },
    projection: store.project(["tag", "user_id", "campaign"], ["callback", "callback_lease", ...history]),
    health: { collection: store.own("health"), id: `${store.settings.collection}/callback` },
    now: store.now,
    run: newRun(store.now()),
    owner: randomUUID(),
    dryRun,
  };
}

export async function outboxWorker(
  store: Store,
  outbox: Outbox,
  send: (event: CallbackEvent) => ReturnType<typeof post>,
): Promise<Worker<StoredRecord, Delivery>> {
  const hasCampaigns = await usesCampaigns(store);
  /** Set as a record's events go out, so that one that fails does not have the earlier ones posted again. */
  const progress = new WeakMap<StoredRecord, number>();
  const sentOf = (record: StoredRecord): number => progress.get(record) ?? record.fantail?.callback?.sent ?? 0;

  function plan(record: StoredRecord): Delivery | Task<StoredRecord, Delivery> {
    const events = eventsOf(store, record, sentOf(record), hasCampaigns);
    const state = { sent: record.fantail?.history?.length ?? 0 };
    const done = {
      record,
      status: events.length > 0 ? "delivered" : "unchanged",
      state,
      totals: { events: events.length },
    };
    if (events.length === 0 || outbox.dryRun) return done;
    return {
      records: [record],
      async run() {
        for (const event of events) {
          const failure = await send(event);
          if (failure) return { outcomes: [], failure };
          progress.set(record, event.sequence);
        }
        return { outcomes: [done] };
      },
    };
  }

  return {
    plan: async (groups) => groups.flat().map(plan),
    outcomeOfWait(record, { reason, due_at, state }) {
      const { failures = 0, doubts = 0 } = record.fantail?.callback ?? {};
      // An event is never given up.
      const next = due_at ?? new Date(store.now().getTime() + DAY_MS);
      const wait = { due_at: next, reason, failures, doubts, ...state };
      return { record, status: "waiting", reason, state: { ...wait, sent: sentOf(record) } };
    },
    async write(deliveries) {
      if (outbox.dryRun) return deliveries;
      const groups = groupAlike(deliveries, () => "");
      const { refused } = await updateGroups(store.records, groups, (group) => ({
        filter: { _id: { $in: group.map(({ record }) => record._id) }, ...leasedTo(outbox, outbox.owner) },
        update: updateFor(group),
      }));
      return deliveries.map((each) => (refused.includes(each) ? { record: each.record, status: "refused" } : each));
    },
    isMember: (record) => !!record.fantail?.callback?.due_at,
    resultOf: (record) => ({ record, status: "skipped" }),
  };
}

/** A record whose status changed again while it was being posted stays due. */
function updateFor(group: Delivery[]): Document[] {
  const state = ofEach(
    group.map(({ record }) => record),
    group.map(({ state }) => state),
  );
  const hasMore = { $gt: [{ $size: { $ifNull: ["$fantail.history", []] } }, "$$state.sent"] };
  const stillDue = { $cond: [hasMore, { due_at: `$${DUE_AT}` }, {}] };
  return [
    { $set: { "fantail.callback": { $let: { vars: { state }, in: { $mergeObjects: [stillDue, "$$state"] } } } } },
    { $unset: "fantail.callback_lease" },
  ];
}
