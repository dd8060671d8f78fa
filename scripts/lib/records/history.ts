// What a record's history says about who decided it.
import type { StoredRecord } from "./record.ts";
import type { StatusWords } from "./statuses.ts";

/** Someone has set the status in the collection itself, since the last verdict that fantail wrote. */
export function isChangedByStaff(words: StatusWords, record: StoredRecord): boolean {
  const last = record.fantail?.history?.at(-1);
  return !!last && !words.isAsWritten(record.status, last.status);
}

/** A reviewer's decision, or a status that staff set. Neither is ever judged again. */
export function isDecidedByPerson(words: StatusWords, record: StoredRecord): boolean {
  const last = record.fantail?.history?.at(-1);
  return (!!last?.by && last.status !== "pending") || isChangedByStaff(words, record);
}

export function isRejectedByPerson(words: StatusWords, record: StoredRecord): boolean {
  if (words.meaningOf(record.status) !== "rejected") return false;
  return record.reason === "rejected_by_hand" || (record.fantail?.history?.at(-1)?.status ?? "rejected") !== "rejected";
}

/** For a pending record that had been decided before: when it was reopened, and whether by a reviewer. */
export function reopeningOf(record: StoredRecord): { at: Date; byReviewer: boolean } | undefined {
  const entry = record.fantail?.history?.findLast(({ by, status }) => by || status !== "pending");
  return entry && { at: entry.at, byReviewer: entry.status === "pending" };
}
