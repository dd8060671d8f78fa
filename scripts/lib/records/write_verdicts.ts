// The one writer of verdicts. A person's change to a record always wins over it.
import type { Document } from "mongodb";
import { updateGroups } from "../mongo/bulk.ts";
import { idText } from "../mongo/ids.ts";
import { leasedTo, readRecords, release } from "../queue/leases.ts";
import type { Result } from "../queue/worker.ts";
import type { RecordContext } from "./context.ts";
import type { Values } from "./fields.ts";
import { type HistoryEntry, type RecordState, type StoredRecord, unchangedSinceRead } from "./record.ts";
import type { Verdict } from "./verdict.ts";
import { groupByChange, updateFor } from "./verdict_updates.ts";

export interface Outcome extends Verdict {
  record: StoredRecord;
  /** Only the record's state in its queue changes: nothing that the shopper or the team's own code reads. */
  bookkeepingOnly?: boolean;
  /** What changes in that state, if the record stays in the queue. */
  state?: Partial<Pick<RecordState, "failures" | "doubts" | "through" | "periods">>;
  /** Set when a person decided. */
  reviewer?: Pick<HistoryEntry, "by" | "note">;
  /** The values that the reviewer put right. */
  corrected?: Values;
  /** Counts for the run's report, such as invoices stored. */
  totals?: Record<string, number>;
}

export type Written = Result<StoredRecord>;

/**
 * Each verdict is written only if the record is still as it was read, and matches `guard`: by default, that it is
 * still leased to this job. The results are in the outcomes' order.
 */
export async function writeVerdicts(
  context: RecordContext,
  outcomes: Outcome[],
  guard: Document = leasedTo(context, context.owner),
): Promise<Written[]> {
  if (context.dryRun || outcomes.length === 0) return outcomes;
  const { store } = context;
  const now = store.now();
  const { matched, refused } = await updateGroups(store.records, groupByChange(context, outcomes), (group) => ({
    filter: {
      $and: [
        unchangedSinceRead(
          store.path,
          group.map(({ record }) => record),
        ),
        guard,
      ],
    },
    update: updateFor(context, group, now),
  }));
  if (matched === outcomes.length) return outcomes;
  const ids = outcomes.map(({ record }) => record._id);
  await release(context, ids);
  const stored = new Map((await readRecords(context, ids)).map((record) => [idText(record._id), record]));
  return outcomes.map((outcome) => {
    const { record, totals } = outcome;
    if (refused.includes(outcome)) return { record, status: "refused" };
    return { ...resultInRun(context, stored.get(idText(record._id)) ?? { _id: record._id }), totals };
  });
}

/** What this run has already made of a record: in a step that was then retried, or through one of its copies. */
export function resultInRun({ words, queue, run }: RecordContext, record: StoredRecord): Written {
  const status = words.meaningOf(record.status);
  const state = record.fantail?.[queue.name];
  if (status === queue.takes && state?.run_id === run.id) return { record, status, reason: state.reason };
  if (!status || record.fantail?.run_id !== run.id) return { record, status: "skipped" };
  return { record, status, reason: (record.reason || undefined) as Verdict["reason"] };
}
