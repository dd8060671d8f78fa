// Stores a submission once, however often and however closely together it is sent.
import { createHash, randomBytes } from "node:crypto";
import { ObjectId } from "mongodb";
import { insertNew } from "../../mongo/bulk.ts";
import type { Reason } from "../../records/reasons.ts";
import { type Bookkeeping, KINDS, type Kind, STATUS_FIELD, type StoredRecord } from "../../records/record.ts";
import { StatusWords } from "../../records/statuses.ts";
import type { Store } from "../../records/store.ts";

/** The word that intake forms leave in gov_status. */
export const NOT_ASKED_YET = "等待查詢中";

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
  const gov = { status: words.wordFor("pending"), gov_status: NOT_ASKED_YET, error_msg: "" };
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
      tag: KINDS[submission.kind].tag,
      created_timestamp: now,
      updated_timestamp: now,
      data: { ...submission.data, gov },
      fantail: { submitted: true, ...submission.fantail },
    };
    if ((await insertNew(store.records, [record])).length === 0) return record;
    const earlier = await store.records.findOne({ _id: record._id });
    if (!earlier) throw new Error("A unique index on the collection refuses this submission.");
    if (!submission.isRepeatOf(earlier)) continue;
    const { reason, afterMs } = submission.mayChange;
    await store.records.updateOne(
      {
        _id: earlier._id,
        [STATUS_FIELD]: words.anyOf(KINDS[submission.kind].no),
        "data.gov.reason": reason,
        updated_timestamp: { $lte: new Date(now.getTime() - afterMs) },
      },
      [{ $set: { "data.gov": { $mergeObjects: ["$data.gov", { $literal: { ...gov, reason: "" } }] } } }],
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
