// Stores a submission once, however often and however closely together it is sent.

import { hash, randomFillSync } from "node:crypto";
import { type Document, ObjectId } from "mongodb";
import pMap from "p-map";
import { insertNew } from "../../mongo/bulk.ts";
import { DAY_MS } from "../../platform/calendar.ts";
import { SetupError } from "../../platform/errors.ts";
import { createdAt } from "../../records/age.ts";
import { openQueue, PENDING_CARRIERS, PENDING_INVOICES, type Queue } from "../../records/context.ts";
import { nested, type Values } from "../../records/fields.ts";
import { isDecidedByPerson } from "../../records/history.ts";
import { ensureIndexes } from "../../records/indexes.ts";
import { namedPerson, type Personal, type PersonField } from "../../records/person.ts";
import type { Reason } from "../../records/reasons.ts";
import { type Bookkeeping, KINDS, type Kind, type StoredRecord } from "../../records/record.ts";
import { NOT_ASKED_YET, StatusWords } from "../../records/statuses.ts";
import { type Store, workingFields } from "../../records/store.ts";
import { writeVerdicts } from "../../records/write_verdicts.ts";

/** Where a record keeps its submission's key, under a unique index. Erasing removes it. */
export const KEY = "fantail.submission";

export interface Submission {
  kind: Kind;
  /** A hash of the values, the person and the campaign. */
  key: string;
  fields: Values;
  fantail?: Bookkeeping;
  /** Whether an earlier record with this key, or with this number or barcode, stands for this submission. */
  isRepeatOf(earlier: StoredRecord): boolean | Promise<boolean>;
}

/** A "no" that can become a "yes" at the ministry. A repeat this long after it has the record checked again. */
const MAY_CHANGE: Record<Kind, { reason: Reason; afterMs: number; queue: Queue }> = {
  invoice: { reason: "not_issued", afterMs: DAY_MS, queue: PENDING_INVOICES },
  carrier: { reason: "wrong_verification_code", afterMs: 60_000, queue: PENDING_CARRIERS },
};

export function keyOf(identity: string): string {
  return hash("sha256", identity, "base64url").slice(0, 20);
}

/**
 * Two records that name nobody are one submission only if both came through fantail. Release 0.1 dropped one of the
 * posted fields, so its records are also compared without it.
 */
export function isSamePerson(earlier: StoredRecord, details: Personal, dropped: PersonField): boolean {
  const [person, { submitted, submission } = {}] = [namedPerson(earlier), earlier.fantail];
  if (person === namedPerson(details)) return person !== undefined || Boolean(submitted);
  return Boolean(person && submitted && !submission) && person === namedPerson({ ...details, [dropped]: undefined });
}

/** Without this index, which MongoDB may refuse, repeats are still found unless they come at the same moment. */
export function ensureKeyIndex(store: Store): Promise<boolean> {
  return ensureIndexes(store, () => [{ name: "fantail_submission", key: { [KEY]: 1 }, unique: true, sparse: true }]);
}

/** Makes the documents of new records, whose ids keep the order in which they were made. */
export class NewRecords {
  private readonly pending: string;
  private readonly tag: string;
  private readonly bytes = Buffer.alloc(12 * 256);
  private count = 0;

  constructor(
    private readonly store: Store,
    kind: Kind,
  ) {
    this.tag = store.tagOf(kind);
    this.pending = new StatusWords(store.settings, kind).wordFor("pending");
  }

  document({ key, fields, fantail }: Submission, now: Date, created = now): StoredRecord {
    const values = {
      tag: this.tag,
      created,
      updated: now,
      status: this.pending,
      gov_status: NOT_ASKED_YET,
      message: "",
    };
    // Not through store.document, whose copies of the values slow an import.
    const document = nested(this.store.path, Object.assign(values, fields));
    document._id = this.nextId(now);
    document.fantail = { submitted: true, submission: key, ...fantail };
    return document as StoredRecord;
  }

  /** The time, a count and random bytes. An ordinary ObjectId would let a shopper guess the next one's. */
  private nextId(now: Date): ObjectId {
    const at = (this.count * 12) % this.bytes.length;
    if (at === 0) randomFillSync(this.bytes);
    this.bytes.writeUInt32BE(Math.floor(now.getTime() / 1000), at);
    this.bytes.writeUIntBE(this.count++ % 2 ** 24, at + 4, 3);
    return new ObjectId(this.bytes.toString("hex", at, at + 12));
  }
}

/** Gives the id of each submission's record: one of `alike`, one with its key, or a new one. */
export async function storeOnce(
  store: Store,
  submissions: Submission[],
  alike: (submission: Submission) => StoredRecord[],
  receivedAt?: Date,
): Promise<ObjectId[]> {
  const [first] = submissions;
  if (!first) return [];
  const [now, records] = [store.now(), new NewRecords(store, first.kind)];
  const created = receivedAt && receivedAt < now ? receivedAt : now;
  const earlier = await Promise.all(submissions.map((submission) => repeated(submission, alike(submission))));
  const documents = submissions.map((each, at) => (earlier[at] ? undefined : records.document(each, now, created)));
  const taken = new Set(
    await insertNew(
      store.records,
      documents.filter((each) => each !== undefined),
    ),
  );
  const settle = async (submission: Submission, at: number): Promise<ObjectId> => {
    let [record, document] = [earlier[at], documents[at]];
    for (let version = 1; document && taken.has(document); version++) {
      const holder = await store.records.findOne({ [KEY]: document.fantail?.submission }, whole(store));
      if (!holder) throw new SetupError("A unique index on the collection refuses this submission.");
      record = await repeated(submission, [holder]);
      if (record) break;
      // The record with this key has been corrected since, or has another QR code.
      document = records.document({ ...submission, key: `${submission.key}/${version}` }, now, created);
      for (const refused of await insertNew(store.records, [document])) taken.add(refused);
    }
    if (record) {
      await keepEarliest(store, [{ record, created }]);
      await askAgainIfDue(store, submission.kind, record);
    }
    return (record ?? (document as StoredRecord))._id;
  };
  return pMap(submissions, settle, { concurrency: 8 });
}

/** Reads what `isRepeatOf` and the answer need. */
export function whole(store: Store): { projection: Document } {
  return { projection: workingFields(store, "submission") };
}

export async function repeated(submission: Submission, records: StoredRecord[]): Promise<StoredRecord | undefined> {
  for (const record of records) if (await submission.isRepeatOf(record)) return record;
  return undefined;
}

/** A repeat of a stored record, and when it was sent. */
export interface Repeat {
  record: StoredRecord;
  created: Date;
}

/** A record was registered when it was first sent, whichever copy came to be stored. The team's own keep their times. */
export async function keepEarliest(store: Store, repeats: Repeat[]): Promise<void> {
  const earlier = repeats.filter(({ record, created }) => Number(created) < createdAt(record));
  if (earlier.length === 0) return;
  const { path, records } = store;
  const ours = { "fantail.submitted": true };
  const updates = earlier.map(({ record: { _id }, created }) => ({
    updateOne: {
      filter: { _id, ...ours, [path.created]: { $gt: created } },
      update: { $set: { [path.created]: created } },
    },
  }));
  await records.bulkWrite(updates, { ordered: false });
  const ids = [...new Set(earlier.map(({ record }) => record._id))];
  const late = await records
    .find({ _id: { $in: ids }, ...ours, [path.reason]: "registered_late" }, whole(store))
    .toArray();
  if (late.length === 0) return;
  const context = await openQueue(store, PENDING_INVOICES, { dryRun: false });
  const reopened = late.filter((record) => !isDecidedByPerson(context.words, record));
  await writeVerdicts(
    context,
    reopened.map((record) => ({ record, status: "pending", gov_status: NOT_ASKED_YET })),
    {},
  );
}

async function askAgainIfDue(store: Store, kind: Kind, record: StoredRecord): Promise<void> {
  const { reason, afterMs, queue } = MAY_CHANGE[kind];
  if (record.reason !== reason) return;
  const context = await openQueue(store, queue, { dryRun: false });
  if (context.words.meaningOf(record.status) !== KINDS[kind].no) return;
  const longAgo = { [store.path.updated]: { $lte: new Date(store.now().getTime() - afterMs) } };
  await writeVerdicts(context, [{ record, status: "pending", gov_status: NOT_ASKED_YET }], longAgo);
}
