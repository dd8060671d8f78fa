// Stores a submission once, however often and however closely together it is sent.
import { createHash, randomBytes } from "node:crypto";
import { ObjectId } from "mongodb";
import { insertNew } from "../../mongo/bulk.ts";
import type { Reason } from "../../records/reasons.ts";
import { type Bookkeeping, KINDS, type Kind, type StoredRecord } from "../../records/record.ts";
import { NOT_ASKED_YET, StatusWords } from "../../records/statuses.ts";
import { type Store, workingFields } from "../../records/store.ts";

export interface Submission {
  kind: Kind;
  /** The values and the submitter. Only its hash is stored. */
  identity: string;
  data: Record<string, unknown>;
  fantail?: Bookkeeping;
  /** Whether the record of an earlier submission with this identity still stands for this one. */
  isRepeatOf(earlier: StoredRecord): boolean;
  /** A "no" that can become a "yes" at the ministry. A repeat this long after it has the record checked again. */
  mayChange: { reason: Reason; afterMs: number };
}

export async function storeOnce(store: Store, submission: Submission): Promise<StoredRecord> {
  const digest = createHash("sha256").update(submission.identity).digest("base64url");
  const words = new StatusWords(store.settings, submission.kind);
  const unasked = { status: words.wordFor("pending"), gov_status: NOT_ASKED_YET, message: "" };
  for (let version = 0; ; version++) {
    // The id is agreed on first, so that a repeat after a crash between the two writes finishes the job.
    const agreed = await store
      .own<{ _id: string; record: ObjectId }>("submissions")
      .findOneAndUpdate(
        { _id: `${store.settings.collection}/${digest}/${version}` },
        { $setOnInsert: { record: unguessableId(store.now()) } },
        { upsert: true, returnDocument: "after" },
      );
    if (!agreed) throw new Error("MongoDB did not return the submission's id.");
    const now = store.now();
    const record: StoredRecord = {
      _id: agreed.record,
      tag: store.tagOf(submission.kind),
      created: now,
      updated: now,
      ...submission.data,
      ...unasked,
      fantail: { submitted: true, ...submission.fantail },
    };
    if ((await insertNew(store.records, [store.document(record)])).length === 0) return record;
    const earlier = await store.records.findOne({ _id: record._id }, { projection: workingFields(store) });
    if (!earlier) throw new Error("A unique index on the collection refuses this submission.");
    if (!submission.isRepeatOf(earlier)) continue;
    const { reason, afterMs } = submission.mayChange;
    await store.records.updateOne(
      {
        _id: earlier._id,
        [store.path.status]: words.anyOf(KINDS[submission.kind].no),
        [store.path.reason]: reason,
        [store.path.updated]: { $lte: new Date(now.getTime() - afterMs) },
      },
      {
        $set: {
          [store.path.status]: unasked.status,
          [store.path.gov_status]: NOT_ASKED_YET,
          [store.path.reason]: "",
          [store.path.message]: "",
        },
      },
    );
    return earlier;
  }
}

/** Ordinary ObjectIds count up, so that a shopper could ask for the status of the next one's. */
function unguessableId(now: Date): ObjectId {
  const bytes = randomBytes(12);
  bytes.writeUInt32BE(Math.floor(now.getTime() / 1000));
  return new ObjectId(bytes);
}
