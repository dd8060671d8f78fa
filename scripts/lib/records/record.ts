import { type Document, type Filter, ObjectId } from "mongodb";
import type { Prize } from "../lottery/prizes.ts";
import type { QrProof } from "../ministry/qr.ts";
import type { KeptReceipt } from "../ministry/receipt.ts";
import type { Reason } from "./reasons.ts";
import type { Status } from "./verdict.ts";

/** The two kinds of record that intake forms write, and the values in each that a verdict is about. */
export const KINDS = {
  invoice: { tag: "invoice_paper", values: ["invNum", "invDate", "random_number"], yes: "approved", no: "rejected" },
  carrier: { tag: "carrier", values: ["card_no", "card_encrypt"], yes: "bound", no: "failed" },
} as const;

export type Kind = keyof typeof KINDS;
export const KIND_NAMES = Object.keys(KINDS) as Kind[];

export const QUEUE_NAMES = ["check", "recheck", "sync"] as const;
export type QueueName = (typeof QUEUE_NAMES)[number];

/** Where a record stands in one queue. It goes when the record's status changes. */
export interface Place {
  due_at: Date;
  reason?: Reason;
  run_id: string;
  /** A digest of the record's values. The wait and the counts lapse when those are corrected. */
  values: StoredRecord["digest"];
  /** Failures that were the record's own. */
  failures: number;
  /** Failures while nothing else worked either. */
  doubts: number;
  /** The last day that a carrier's invoices are stored up to. */
  through?: string;
}

export interface HistoryEntry {
  at: Date;
  run_id: string;
  status: Status;
  reason: Reason | "";
  by?: string;
  note?: string;
  replaced: Gov & { updated_timestamp?: unknown };
}

export const GOV_FIELDS = ["status", "reason", "gov_status", "error_msg"] as const;
export type Gov = Partial<Record<(typeof GOV_FIELDS)[number], unknown>>;

export interface Bookkeeping extends Partial<Record<QueueName, Place>> {
  lease?: { owner: string; until: Date };
  /** The run that last wrote a verdict. */
  run_id?: string;
  history?: HistoryEntry[];
  receipt?: KeptReceipt;
  prize?: Prize;
  /** Stored by one of fantail's webhooks. */
  submitted?: true;
  /** From a scanned code; it holds only for the values named in `of`. */
  qr?: QrProof & { of: string };
}

export interface StoredRecord {
  /** Usually an ObjectId, but a form may have stored any BSON value. */
  _id: ObjectId;
  tag: string;
  created_timestamp?: unknown;
  updated_timestamp?: unknown;
  data: Record<string, unknown> & { gov?: Gov };
  fantail?: Bookkeeping;
  /** Of the values. It is worked out as the record is read, and not stored. */
  digest?: string;
}

export const STATUS_FIELD = "data.gov.status";

const VALUE_FIELDS = Object.values(KINDS).flatMap(({ values }) => values.map((field) => `data.${field}`));

/**
 * MongoDB's own hash of a record's values. The values cannot be sent back to be compared, since a form may have stored
 * what JavaScript changes or the driver refuses. It is the hash of shard keys, which is fixed for good.
 */
export const DIGEST = { $toString: { $toHashedIndexKey: [VALUE_FIELDS.map((field) => exactly(`$${field}`))] } };

/** The hash would drop a number's fraction. */
function exactly(value: string): Document {
  return { $cond: [{ $isNumber: value }, { $toString: value }, value] };
}

/** The least that `unchangedSinceRead` needs. */
export const VALUES = { ...including([...VALUE_FIELDS, STATUS_FIELD]), digest: DIGEST };

/** What the queues read. Names, emails and phones never leave the database. */
export const WORKING_FIELDS = {
  ...VALUES,
  ...including(["tag", "created_timestamp", "data.gov.reason"]),
  ...including(
    ["lease.owner", "run_id", "submitted", "qr", "receipt.invoice", ...QUEUE_NAMES].map((field) => `fantail.${field}`),
  ),
};

function including(fields: string[]): Record<string, 1> {
  return Object.fromEntries(fields.map((field) => [field, 1]));
}

export function kindOf(record: StoredRecord): Kind | undefined {
  return KIND_NAMES.find((kind) => KINDS[kind].tag === record.tag);
}

/** Matches each record only while its status and values are as they were read. */
export function unchangedSinceRead(records: StoredRecord[]): Filter<StoredRecord> {
  const read = records.map(({ data, digest }) => [data.gov?.status, digest]);
  return {
    _id: { $in: records.map(({ _id }) => _id) },
    $expr: { $eq: [[`$${STATUS_FIELD}`, DIGEST], ofEach(records, read)] },
  };
}

/** An expression that gives each of the records the value at its own index. */
export function ofEach(records: StoredRecord[], values: unknown[]): Document {
  const index = { $indexOfArray: [{ $literal: records.map(({ _id }) => _id) }, "$_id"] };
  return { $arrayElemAt: [{ $literal: values }, index] };
}

/** Sorts the oldest record first. */
export function byAge(a: StoredRecord, b: StoredRecord): number {
  return createdAt(a) - createdAt(b) || (String(a._id) < String(b._id) ? -1 : 1);
}

function createdAt({ _id, created_timestamp: created }: StoredRecord): number {
  const time = typeof created === "string" ? timeOfText(created.trim()) : timeOfNumber(Number(created));
  if (time > 0) return time;
  return _id instanceof ObjectId ? _id.getTimestamp().getTime() : Number.MAX_SAFE_INTEGER;
}

function timeOfNumber(time: number): number {
  const isSeconds = time < 1e11;
  return isSeconds ? time * 1000 : time;
}

/** A time without a zone is Taipei's, whatever the worker's is. */
function timeOfText(text: string): number {
  if (/^\d{10,13}(\.\d+)?$/.test(text)) return timeOfNumber(Number(text));
  if (/:\d\d.*(z|gmt|utc|[+-]\d\d:?\d\d)/i.test(text)) return Date.parse(text);
  const parts = /^(\d{4})\D?(\d\d?)\D?(\d\d?)(?:\D{0,2}(\d\d?):?(\d\d):?(\d\d(?:\.\d+)?)?)?$/.exec(text);
  if (!parts) return Number.NaN;
  const [year = 0, month = 0, date, hour = 0, minute, second = 0] = parts.slice(1).map((part) => Number(part ?? 0));
  return Date.UTC(year, month - 1, date, hour - 8, minute) + second * 1000;
}
