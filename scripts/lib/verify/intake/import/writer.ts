// Stores an import's rows in bulk. The unique index on their keys makes a second import, or one beside it, harmless.
import { insertNew } from "../../../mongo/bulk.ts";
import { SetupError } from "../../../platform/errors.ts";
import { ensureIndexes } from "../../../records/indexes.ts";
import type { StoredRecord } from "../../../records/record.ts";
import type { Store } from "../../../records/store.ts";
import { invoicesAlike } from "../invoice_submission.ts";
import { ensureKeyIndex, KEY, NewRecords, type Submission } from "../submissions.ts";

export interface Registration {
  submission: Submission;
  created: Date;
}

/** Gives how many of the registrations were new. */
export type Writer = (registrations: Registration[], now: Date) => Promise<number>;

export async function openWriter(store: Store, dryRun: boolean): Promise<Writer> {
  await ensureIndexes(store);
  if (!(await ensureKeyIndex(store))) {
    throw new SetupError(`MongoDB has not created the unique index on ${KEY}, which an import needs. Try again.`);
  }
  // Such as those of a team's own form. Only they need a search by number.
  const hasKeyless = await store.records.findOne({ ...store.ofKind("invoice"), [KEY]: { $exists: false } });
  const write = dryRun ? counter(store) : inserter(store);
  return async (registrations, now) => {
    if (!hasKeyless) return write(registrations, now);
    const submissions = registrations.map(({ submission }) => submission);
    const alike = await invoicesAlike(store, submissions);
    const isNew = ({ submission }: Registration): boolean =>
      !alike(submission).some((each) => submission.isRepeatOf(each));
    return write(registrations.filter(isNew), now);
  };
}

function inserter(store: Store): Writer {
  const records = new NewRecords(store, "invoice");
  return async (registrations, now) => {
    const documents = registrations.map(({ submission, created }) => records.document(submission, now, created));
    const refused = await insertNew(store.records, documents);
    const keys = new Set(refused.map(keyIn));
    if ((await storedKeys(store, [...keys])).size < keys.size) {
      throw new SetupError("A unique index of your own on the collection refuses some of the rows.");
    }
    return documents.length - refused.length;
  };
}

function counter(store: Store): Writer {
  // As numbers, a million keys take a quarter of the memory.
  const seen = new Set<number>();
  const isFirst = (key: string): boolean => seen.size < seen.add(Buffer.from(key, "base64url").readUIntBE(0, 6)).size;
  return async (registrations) => {
    const keys = registrations.map(({ submission }) => submission.key).filter(isFirst);
    return keys.length - (await storedKeys(store, keys)).size;
  };
}

async function storedKeys(store: Store, keys: string[]): Promise<Set<string>> {
  if (keys.length === 0) return new Set();
  const found = store.records.find(
    { [KEY]: { $in: keys } },
    { projection: { _id: 0, [KEY]: 1 }, batchSize: keys.length },
  );
  return new Set((await found.toArray()).map(keyIn));
}

function keyIn({ fantail }: StoredRecord): string {
  return fantail?.submission ?? "";
}
