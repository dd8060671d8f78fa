// Finds the records of a queue that are due, longest due first, and deals them into batches. It takes no leases.
import type { Document, Filter, Sort } from "mongodb";
import { inChunks } from "../mongo/bulk.ts";
import { idText } from "../mongo/ids.ts";
import { counted } from "../platform/report.ts";
import { log } from "../platform/secrets.ts";
import { type QueueContext, type Queued, type QueueState, statePath } from "./context.ts";
import type { Plan } from "./inputs.ts";
import { isLeased } from "./leases.ts";

/** Keeps the step's result under 1 MB: about 33,000 ObjectIds. */
const MOST_ID_BYTES = 900_000;
const SHORTEST_ID_BYTES = 4;
const IN_FLIGHT_IN_ALL = 10;
const READ_AT_ONCE = { fewest: 1000, most: 5000 };

export interface Sizes {
  limit: number;
  batch_size: number;
  parallelism: number;
  concurrency?: number;
}

export interface Selection<Item> {
  /** What the functions below read. */
  projection?: Document;
  /** Leaves out records that the queue finished with after this time. */
  doneAfter?: Date;
  /** Gives those of the records that are for this run. */
  sift?(records: Item[]): Item[] | Promise<Item[]>;
  /** Records with one key stay side by side, so that one job has them all. */
  keyOf?(record: Item): string | undefined;
  /** From when a record that has never waited is due. Without it, those go first. */
  arrival?: { sort: Sort; timeOf(record: Item): number };
}

export type Fetched = Plan & { batches: string[][] };

interface Due {
  id: string;
  key: string;
  since: number;
}

export async function fetchDue<Item extends Queued>(
  context: QueueContext<Item>,
  sizes: Sizes,
  selection: Selection<Item> = {},
): Promise<Fetched> {
  const { doneAfter, arrival, keyOf, sift = (records) => records } = selection;
  const dueAt = statePath(context, "due_at");
  const projection = { ...selection.projection, [`fantail.${context.keys.lease}.until`]: 1, [dueAt]: 1 };
  const most = Math.min(sizes.limit, MOST_ID_BYTES / SHORTEST_ID_BYTES);
  const batchSize = Math.min(Math.max(most + 1, READ_AT_ONCE.fewest), READ_AT_ONCE.most);
  const found = new Map<string, Due>();
  let held = 0;
  const collect = async (filter: Document, sort: Sort | undefined): Promise<void> => {
    const options = { projection, sort, allowDiskUse: true, batchSize };
    const cursor = context.collection.find<Item>({ $and: [context.members, filter] } as Filter<Item>, options);
    let [count, bytes] = [0, 0];
    for await (const records of inChunks(cursor, batchSize)) {
      for (const record of await sift(records)) {
        if (isLeased(context, record)) {
          held += 1;
          continue;
        }
        const id = idText(record._id);
        const state: QueueState | undefined = Reflect.get(record.fantail ?? {}, context.keys.state);
        const since = state?.due_at?.getTime() ?? arrival?.timeOf(record) ?? 0;
        found.set(id, { id, since, key: keyOf?.(record) ?? id });
        count += 1;
        bytes += bytesOf(id);
      }
      if (count > most || bytes > MOST_ID_BYTES) break;
    }
  };
  const done = { [dueAt]: { $gt: doneAfter }, [statePath(context, "reason")]: { $exists: false } };
  await collect({ [dueAt]: null }, arrival?.sort);
  await collect({ [dueAt]: { $lte: context.run.started_at }, ...(doneAfter && { $nor: [done] }) }, { [dueAt]: 1 });

  const due = [...found.values()].sort((a, b) => a.since - b.since);
  let [taken, bytes] = [0, 0];
  while (taken < Math.min(sizes.limit, due.length) && bytes < MOST_ID_BYTES) bytes += bytesOf((due[taken++] as Due).id);
  // Records that were just asked about in vain come last, and must not keep "repeat while there is more" going for ever.
  const more = (due[taken]?.since ?? Number.NaN) <= (doneAfter?.getTime() ?? Number.POSITIVE_INFINITY);

  const groups = new Map<string, string[]>();
  for (const { id, key } of due.slice(0, taken)) {
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(id);
  }
  const batches = deal([...groups.values()], sizes);
  const parallelism = Math.max(1, Math.min(sizes.parallelism, batches.length));
  log(`${counted(taken, context.noun)} due${more ? ", and more beyond this run's limit" : ""}.`);
  return {
    run: { id: context.run.id, started_at: context.run.started_at.toISOString() },
    dry_run: context.dryRun,
    due: taken,
    counts: [],
    held,
    more,
    parallelism,
    concurrency: sizes.concurrency ?? Math.max(1, Math.floor(IN_FLIGHT_IN_ALL / parallelism)),
    batches,
  };
}

function bytesOf(id: string): number {
  return JSON.stringify(id).length + 1;
}

/**
 * Even batches that fill every round of the loop. The front of the queue takes turns with its back, so that a row of
 * stuck records cannot look like an outage.
 */
export function deal(groups: string[][], { batch_size, parallelism }: Omit<Sizes, "limit">): string[][] {
  const mixed = groups.map((_, at) => groups[at % 2 ? groups.length - (at + 1) / 2 : at / 2] as string[]);
  const total = groups.reduce((sum, { length }) => sum + length, 0);
  const fewest = Math.ceil(total / batch_size);
  const size = Math.ceil(total / (fewest <= parallelism ? fewest : Math.ceil(fewest / parallelism) * parallelism));
  const batches: string[][] = [];
  for (const group of mixed) {
    const last = batches.at(-1);
    if (last && last.length < size && last.length + group.length <= batch_size) for (const id of group) last.push(id);
    else for (let at = 0; at < group.length; at += batch_size) batches.push(group.slice(at, at + batch_size));
  }
  return batches;
}
