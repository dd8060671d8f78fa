import { createHash } from "node:crypto";
import { type Filter, ObjectId } from "mongodb";
import type { Prize } from "../einvoice/prizes.ts";
import type { QrProof } from "../einvoice/qr.ts";
import type { Reason } from "../einvoice/reasons.ts";
import type { Receipt } from "../einvoice/receipt.ts";
import type { Status } from "../einvoice/verdict.ts";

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
  values: string;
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

export interface Gov {
  status?: unknown;
  reason?: unknown;
  gov_status?: unknown;
  error_msg?: unknown;
}

export interface Bookkeeping extends Partial<Record<QueueName, Place>> {
  lease?: { owner: string; until: Date };
  /** The run that last wrote a verdict. */
  run_id?: string;
  history?: HistoryEntry[];
  receipt?: Receipt;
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
}

export const STATUS_FIELD = "data.gov.status";

/** What the queues read. Names, emails and phones never leave the database. */
export const WORKING_FIELDS = Object.fromEntries(
  [
    ...["tag", "created_timestamp", "updated_timestamp"],
    ...["gov.status", "gov.reason", "gov.gov_status", "gov.error_msg"].map((field) => `data.${field}`),
    ...Object.values(KINDS).flatMap((kind) => kind.values.map((field) => `data.${field}`)),
    ...["lease", "run_id", "submitted", "qr", ...QUEUE_NAMES].map((field) => `fantail.${field}`),
  ].map((field) => [field, 1]),
);

/** The least that `asRead` needs. */
export function valueFields(kind: Kind): Record<string, 1> {
  return Object.fromEntries([...KINDS[kind].values, "gov.status"].map((field) => [`data.${field}`, 1]));
}

export function kindOf(record: StoredRecord): Kind | undefined {
  return KIND_NAMES.find((kind) => KINDS[kind].tag === record.tag);
}

export function digestOfValues(kind: Kind, record: StoredRecord): string {
  const values = KINDS[kind].values.map((field) => record.data[field]);
  return createHash("sha256").update(JSON.stringify(values)).digest("base64").slice(0, 16);
}

/** Matches the record only while its status and values are as they were read. `$eq` keeps a stored value a value. */
export function asRead(kind: Kind, record: StoredRecord): Filter<StoredRecord> {
  const filter: Record<string, unknown> = {
    _id: { $eq: record._id },
    [STATUS_FIELD]: { $eq: record.data.gov?.status },
  };
  for (const field of KINDS[kind].values) filter[`data.${field}`] = { $eq: record.data[field] };
  return filter;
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
