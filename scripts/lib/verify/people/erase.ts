// Erasure. An invoice's record stays, with nothing in it but what fantail knows to be no one's: so an approved invoice
// stays used, and a campaign's counts stay true. A carrier goes, with the purchases that were synced from it.
import { createHmac, randomBytes } from "node:crypto";
import type { AnyBulkWriteOperation, Document, ObjectId } from "mongodb";
import { readBarcode } from "../../ministry/typed_barcode.ts";
import { inChunks } from "../../mongo/bulk.ts";
import { idText } from "../../mongo/ids.ts";
import { OutageError } from "../../platform/errors.ts";
import { FIELDS, nested } from "../../records/fields.ts";
import { PERSON_FIELDS, personOf, plainDetail } from "../../records/person.ts";
import { shownVerdictOf } from "../../records/public_status.ts";
import type { StoredRecord } from "../../records/record.ts";
import { type Store, workingFields } from "../../records/store.ts";
import { syncedBy } from "../carriers/purchases.ts";
import { CONTACT_FIELDS, type ContactField, ensureContactIndexes, everyRecordWith, recordsWith } from "./search.ts";

const CHUNK = 1000;
const PERSONAL: string[] = [...PERSON_FIELDS, "card_no", "card_encrypt"];
/** Of a history entry. A reviewer's note, and what was typed or replaced, may hold anything. */
const HISTORY_KEPT = ["at", "run_id", "status", "reason", "message", "entries", "by"];

export interface Erased {
  invoices: number;
  carriers: number;
  purchases: number;
}

/** `related` counts the records that are left although they share another detail with these. */
export async function erasePerson(
  store: Store,
  field: ContactField,
  typed: string,
  options: { dryRun: boolean },
): Promise<Erased & { related: number }> {
  await ensureContactIndexes(store);
  const records = await everyRecordWith(store, field, typed);
  const related = await countRelated(store, records);
  return { ...(await eraseRecords(store, { _id: { $in: records.map(({ _id }) => _id) } }, options)), related };
}

async function countRelated(store: Store, records: StoredRecord[]): Promise<number> {
  const ids = new Set(records.map(({ _id }) => idText(_id)));
  const own = ids.size;
  for (const field of CONTACT_FIELDS) {
    for (const detail of new Set(records.map((record) => plainDetail(field, record[field])).filter(Boolean))) {
      for (const { _id } of await recordsWith(store, field, detail)) ids.add(idText(_id));
    }
  }
  return ids.size - own;
}

/** Erases the people of the records that match. If it is cut short, running the same `job` again finishes it. */
export async function eraseRecords(
  store: Store,
  filter: Document,
  { dryRun, job = "person" }: { dryRun: boolean; job?: string },
): Promise<Erased> {
  const erased = { invoices: 0, carriers: 0, purchases: 0 };
  // The secret is kept until the job is done, so that a person gets one pseudonym, and no longer, so that none leads back.
  const [chores, _id] = [store.own<{ _id: string; secret: string }>("chores"), `erasure/${job}`];
  const fresh = { secret: randomBytes(32).toString("hex") };
  const options = { upsert: true, returnDocument: "after" } as const;
  const { secret } = (!dryRun && (await chores.findOneAndUpdate({ _id }, { $setOnInsert: fresh }, options))) || fresh;
  const found = store.records.find(
    { $and: [filter, { "fantail.erased": { $exists: false } }] },
    { projection: workingFields(store), batchSize: CHUNK },
  );
  for await (const records of inChunks(found, CHUNK)) {
    const invoices = records.filter((record) => store.kindOf(record) === "invoice");
    const carriers = records.filter((record) => store.kindOf(record) === "carrier");
    // Release 0.1 kept a hash of each submission and its person here.
    if (!dryRun) await store.own("submissions").deleteMany({ record: { $in: records.map(({ _id }) => _id) } });
    if (carriers.length > 0) erased.purchases += await eraseCarriers(store, carriers, dryRun);
    erased.carriers += carriers.length;
    erased.invoices += invoices.length;
    if (dryRun) continue;
    const updates = invoices.map((record) => anonymized(store, record, secret));
    if (updates.length > 0) await store.records.bulkWrite(updates, { ordered: false });
  }
  if (!dryRun) await chores.deleteOne({ _id, secret });
  return erased;
}

/** Gives the number of their purchases. */
async function eraseCarriers(store: Store, carriers: StoredRecord[], dryRun: boolean): Promise<number> {
  const ids = carriers.map(({ _id }) => _id);
  const purchases = await purchasesOf(store, carriers);
  if (dryRun) return store.records.countDocuments(purchases);
  // A job that is syncing one would store its purchases again.
  await takeLeases(store, ids);
  const { deletedCount } = await store.records.deleteMany(purchases);
  await store.records.deleteMany({ _id: { $in: ids } });
  return deletedCount;
}

/** A purchase names the first record that synced it, which may have been deleted since. */
async function purchasesOf(store: Store, carriers: StoredRecord[]): Promise<Document> {
  const ids = carriers.map(({ _id }) => _id);
  const barcodes = carriers.flatMap(({ card_no }) => readBarcode(card_no));
  const others = { ...store.ofKind("carrier"), _id: { $nin: ids }, [store.path.card_no]: { $in: barcodes } };
  const shared = await store.records.distinct(store.path.card_no, others);
  return {
    ...syncedBy(store),
    $or: [{ "data.carrier_id": { $in: ids } }, { "data.card_no": { $in: barcodes, $nin: shared } }],
  };
}

async function takeLeases(store: Store, ids: ObjectId[]): Promise<void> {
  const [now, owner] = [store.now(), "erasure"];
  const { matchedCount } = await store.records.updateMany(
    { _id: { $in: ids }, $or: [{ "fantail.lease.until": { $not: { $gt: now } } }, { "fantail.lease.owner": owner }] },
    { $set: { "fantail.lease": { owner, until: new Date(now.getTime() + 60_000) } } },
  );
  if (matchedCount < ids.length)
    throw new OutageError("A carrier is being checked or synced. Erase again in a minute.");
}

/** MongoDB builds the new document from the one that it has, so a verdict that was written meanwhile is kept. */
function anonymized(store: Store, record: StoredRecord, secret: string): AnyBulkWriteOperation<StoredRecord> {
  const { path } = store;
  const person = createHmac("sha256", secret).update(personOf(record)).digest("base64url").slice(0, 22);
  const kept = Object.fromEntries(
    FIELDS.filter((field) => !PERSONAL.includes(field)).map((field) => [field, `$${path[field]}`]),
  );
  // Staff may have written a note in place of fantail's sentence.
  const message = { $literal: shownVerdictOf(store, record).message };
  const entry = Object.fromEntries(HISTORY_KEPT.map((name) => [name, `$$this.${name}`]));
  const history = {
    $map: { input: "$fantail.history", in: { ...entry, replaced: { status: "$$this.replaced.status" } } },
  };
  const own = {
    erased: { at: store.now(), person },
    history: { $ifNull: [history, "$$REMOVE"] },
    entry: { $cond: ["$fantail.entry", { $mergeObjects: ["$fantail.entry", { person }] }, "$$REMOVE"] },
  };
  const update = [
    {
      $replaceWith: {
        _id: "$_id",
        ...nested(path, { ...kept, message }),
        fantail: { $mergeObjects: ["$fantail", own] },
      },
    },
    // Without its lease, a job that read the record before now cannot write to it.
    { $unset: ["submission", "lease"].map((name) => `fantail.${name}`) },
  ];
  return { updateOne: { filter: { _id: { $eq: record._id } }, update } };
}
