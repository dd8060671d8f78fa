// The queues of the team's collection. Each is the records of one kind that have one status.
import { randomUUID } from "node:crypto";
import { log } from "../platform/secrets.ts";
import { newRun, type QueueContext, type Run } from "../queue/context.ts";
import { ensureIndexes, numberIndexOf } from "./indexes.ts";
import type { Kind, QueueName, StoredRecord } from "./record.ts";
import { readStatusWords, type StatusWords } from "./statuses.ts";
import { type Store, workingFields } from "./store.ts";
import type { Status } from "./verdict.ts";

export interface Queue {
  name: QueueName;
  kind: Kind;
  takes: Status;
}

export const PENDING_INVOICES: Queue = { name: "check", kind: "invoice", takes: "pending" };
export const APPROVED_INVOICES: Queue = { name: "recheck", kind: "invoice", takes: "approved" };
export const PENDING_CARRIERS: Queue = { name: "check", kind: "carrier", takes: "pending" };
export const BOUND_CARRIERS: Queue = { name: "sync", kind: "carrier", takes: "bound" };

export interface RecordContext extends QueueContext<StoredRecord> {
  store: Store;
  queue: Queue;
  words: StatusWords;
  /** The name of the index on invoice numbers, if it is known to be there. */
  numberIndex?: string;
}

export async function openQueue(
  store: Store,
  queue: Queue,
  options: { run?: Run; dryRun: boolean },
): Promise<RecordContext> {
  const [indexed, words] = await Promise.all([ensureIndexes(store), readStatusWords(store, queue.kind)]);
  if (!indexed) log("MongoDB has not created fantail's indexes, so this job may be slow.");
  return {
    store,
    queue,
    words,
    numberIndex: indexed ? numberIndexOf(store) : undefined,
    keys: { state: queue.name, lease: "lease" },
    noun: queue.kind,
    collection: store.records,
    members: { ...store.ofKind(queue.kind), [store.path.status]: words.anyOf(queue.takes) },
    projection: workingFields(store),
    health: { collection: store.own("health"), id: `${store.settings.collection}/${queue.kind}/${queue.name}` },
    now: store.now,
    run: options.run ?? newRun(store.now()),
    owner: randomUUID(),
    dryRun: options.dryRun,
  };
}
