import type { Collection, Db } from "mongodb";

/** Of fantail's own collections, this many documents show where the dates are. */
const SAMPLED = 100;

/** Lets time pass for the queues, by moving the dates that they keep into the past. */
export async function passTime(db: Db, seconds: number) {
  const waiting = { fantail: { $exists: true }, "data.gov.status": "審查中" };
  const records = db.collection("Data");
  const places = await records.find(waiting).project({ fantail: 1 }).toArray();
  await moveBack(records, waiting, places, seconds);
  for (const own of await db.collections()) {
    if (own.collectionName.startsWith("fantail_"))
      await moveBack(own, {}, await own.find().limit(SAMPLED).toArray(), seconds);
  }
}

async function moveBack(collection: Collection, filter, documents, seconds: number) {
  for (const path of new Set<string>(documents.flatMap((document) => datePaths(document)))) {
    await collection.updateMany({ ...filter, [path]: { $type: "date" } }, [
      { $set: { [path]: { $subtract: [`$${path}`, seconds * 1000] } } },
    ]);
  }
}

/** Lists are passed over: they hold history, which no queue reads. */
function datePaths(value, path: string[] = []): string[] {
  if (value instanceof Date) return [path.join(".")];
  if (value?.constructor !== Object) return [];
  return Object.entries(value).flatMap(([key, inner]) => datePaths(inner, [...path, key]));
}
