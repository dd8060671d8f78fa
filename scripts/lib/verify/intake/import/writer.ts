// Stores an import's rows in bulk. The unique index on their keys makes a second import, or one beside it, harmless.
import { insertNew } from "../../../mongo/bulk.ts";
import { SetupError } from "../../../platform/errors.ts";
import { ensureIndexes } from "../../../records/indexes.ts";
import type { StoredRecord } from "../../../records/record.ts";
import type { Store } from "../../../records/store.ts";
import { invoicesAlike } from "../invoice_submission.ts";
import {
  ensureKeyIndex,
  KEY,
  keepEarliest,
  NewRecords,
  type Repeat,
  repeated,
  type Submission,
} from "../submissions.ts";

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
    const [fresh, repeats] = [[] as Registration[], [] as Repeat[]];
    for (const registration of registrations) {
      const record = await repeated(registration.submission, alike(registration.submission));
      if (record) repeats.push({ record, created: registration.created });
      else fresh.push(registration);
    }
    if (!dryRun) await keepEarliest(store, repeats);
    return write(fresh, now);
  };
}

function inserter(store: Store): Writer {
  const records = new NewRecords(store, "invoice");
  return async (registrations, now) => {
    const documents = registrations.map(({ submission, created }) => records.document(submission, now, created));
    const refused = new Set(await insertNew(store.records, documents));
    const holders = await recordsByKey(store, [...refused].map(keyIn));
    const repeats = registrations.flatMap(({ submission, created }, at) => {
      if (!refused.has(documents[at] as StoredRecord)) return [];
      const record = holders.get(submission.key);
      if (!record) throw new SetupError("A unique index of your own on the collection refuses some of the rows.");
      return { record, created };
    });
    await keepEarliest(store, repeats);
    return documents.length - refused.size;
  };
}

function counter(store: Store): Writer {
  // As numbers, a million keys take a quarter of the memory.
  const seen = new Set<number>();
  const isFirst = (key: string): boolean => seen.size < seen.add(Buffer.from(key, "base64url").readUIntBE(0, 6)).size;
  return async (registrations) => {
    const keys = registrations.map(({ submission }) => submission.key).filter(isFirst);
    return keys.length - (await recordsByKey(store, keys)).size;
  };
}

async function recordsByKey(store: Store, keys: string[]): Promise<Map<string, StoredRecord>> {
  if (keys.length === 0) return new Map();
  const options = { projection: store.project(["created"], ["submission"]), batchSize: keys.length };
  const found = await store.records.find({ [KEY]: { $in: keys } }, options).toArray();
  return new Map(found.map((record) => [keyIn(record), record]));
}

function keyIn({ fantail }: StoredRecord): string {
  return fantail?.submission ?? "";
}
