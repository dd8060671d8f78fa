// A record as fantail reads it: its fields under our own names, wherever the collection keeps them.
import type { Document, ObjectId } from "mongodb";
import type { Prize } from "../lottery/prizes.ts";
import type { QrProof } from "../ministry/qr.ts";
import type { KeptReceipt } from "../ministry/receipt.ts";
import type { QueueState } from "../queue/context.ts";
import type { Lease } from "../queue/leases.ts";
import type { Paths, Values } from "./fields.ts";
import type { Reason } from "./reasons.ts";
import type { Entry, Status } from "./verdict.ts";

/** The two kinds of record that intake forms write, and the values in each that a verdict is about. */
export const KINDS = {
  invoice: { values: ["inv_num", "inv_date", "random_number"], yes: "approved", no: "rejected" },
  carrier: { values: ["card_no", "card_encrypt"], yes: "bound", no: "failed" },
} as const;

export type Kind = keyof typeof KINDS;
export const KIND_NAMES = Object.keys(KINDS) as Kind[];

export const QUEUE_NAMES = ["check", "recheck", "sync"] as const;
export type QueueName = (typeof QUEUE_NAMES)[number];

/** It goes when the record's status changes. */
export interface RecordState extends QueueState {
  /** The last day that a carrier's invoices are stored up to. */
  through?: string;
  /** The periods whose invoices those are. */
  periods?: Period[];
}

/** Days of sale, both included. An end that is left out is open. */
export interface Period {
  from?: string | null;
  to?: string | null;
}

export interface HistoryEntry {
  at: Date;
  run_id: string;
  status: Status;
  reason: Reason | "";
  /** Only where a campaign's rule gave its own sentence. */
  message?: string;
  entries?: number;
  by?: string;
  note?: string;
  /** The values that a reviewer corrected, as they were before. */
  typed?: Values;
  replaced: Partial<Record<"status" | "reason" | "gov_status" | "error_msg" | "updated_timestamp", unknown>>;
}

export interface Bookkeeping extends Partial<Record<QueueName, RecordState>> {
  lease?: Lease;
  /** The run that last wrote a verdict. */
  run_id?: string;
  history?: HistoryEntry[];
  /** Set with each history entry, until that has been posted to the team's server. */
  callback?: Partial<QueueState> & { sent?: number };
  receipt?: KeptReceipt;
  prize?: Prize;
  entries?: number;
  entry?: Entry;
  /** Stored by one of fantail's webhooks. */
  submitted?: true;
  /** What a repeat of its submission is recognised by. */
  submission?: string;
  /** From a scanned code; it holds only for the values named in `of`. */
  qr?: QrProof & { of: string };
  /** A carrier's invoice that entered a campaign. The carrier's list is its proof, so it has no random number. */
  carrier?: { binding: ObjectId; invoice: ObjectId };
  /** Its person's details are gone. `person` is random, and the same on all their records. */
  erased?: { at: Date; person: string };
}

export interface StoredRecord extends Values {
  /** Usually an ObjectId, but a form may have stored any BSON value. */
  _id: ObjectId;
  fantail?: Bookkeeping;
  /** Of the values. It is worked out as the record is read, and not stored. */
  digest?: string;
}

/**
 * MongoDB's own hash of a record's values. The values cannot be sent back to be compared, since a form may have stored
 * what JavaScript changes or the driver refuses. It is the hash of shard keys, which is fixed for good.
 */
export function digestOf(paths: Paths): Document {
  const fields = Object.values(KINDS).flatMap(({ values }) => values);
  return { $toString: { $toHashedIndexKey: [fields.map((field) => exactly(`$${paths[field]}`))] } };
}

/** The hash would drop a number's fraction, and before MongoDB 7 a double's text has only six digits. */
function exactly(value: string): Document {
  const number = { $cond: [{ $eq: [{ $type: value }, "double"] }, { $toDecimal: value }, value] };
  return { $cond: [{ $isNumber: value }, { $toString: number }, value] };
}

/** Matches each record only while its status and values are as they were read. */
export function unchangedSinceRead(paths: Paths, records: StoredRecord[]): Document {
  const read = records.map(({ status, digest }) => [status, digest]);
  return {
    _id: { $in: records.map(({ _id }) => _id) },
    $expr: { $eq: [[`$${paths.status}`, digestOf(paths)], ofEach(records, read)] },
  };
}

/** An expression that gives each of the records the value at its own index. */
export function ofEach(records: StoredRecord[], values: unknown[]): Document {
  const index = { $indexOfArray: [{ $literal: records.map(({ _id }) => _id) }, "$_id"] };
  return { $arrayElemAt: [{ $literal: values }, index] };
}
