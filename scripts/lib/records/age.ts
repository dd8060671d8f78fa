// The order in which records were registered.
import { ObjectId } from "mongodb";
import { storedText } from "../ministry/typed_text.ts";
import { readTime } from "../ministry/typed_time.ts";
import type { StoredRecord } from "./record.ts";

type Dated = Pick<StoredRecord, "_id" | "created">;

/** The earliest reading of its time of creation, or else the time in its id. */
export function createdAt({ _id, created }: Dated): number {
  return readTime(created)[0] ?? (_id instanceof ObjectId ? _id.getTimestamp().getTime() : Number.MAX_SAFE_INTEGER);
}

/** Sorts the oldest record first. */
export function byAge(a: Dated, b: Dated): number {
  return createdAt(a) - createdAt(b) || (String(a._id) < String(b._id) ? -1 : 1);
}

/** Whether either could be the older, because a stored time has no single reading. */
export function isOrderUnclear(a: Dated, b: Dated): boolean {
  const [[firstA, lastA], [firstB, lastB]] = [spanOf(a), spanOf(b)];
  return (firstA < lastA || firstB < lastB) && firstA <= lastB && firstB <= lastA;
}

function spanOf(record: Dated): [first: number, last: number] {
  const readings = readTime(record.created);
  const isUnreadable = readings.length === 0 && storedText(record.created).trim() !== "";
  if (isUnreadable) return [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  return [createdAt(record), readings.at(-1) ?? createdAt(record)];
}
