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
    if (own.collectionName === "fantail_facts") await ageFacts(own, seconds * 1000);
    else if (own.collectionName === "fantail_rates" && seconds > 0) await own.deleteMany({});
    else if (own.collectionName.startsWith("fantail_"))
      await moveBack(own, {}, await own.find().limit(SAMPLED).toArray(), seconds);
  }
}

/** Makes what the ministry has said older. */
export async function ageFacts(facts: Collection, ms: number) {
  const older = (object: string) => ({ $mergeObjects: [object, { at: { $subtract: [`${object}.at`, ms] } }] });
  const answers = { $map: { input: { $objectToArray: "$answers" }, in: { k: "$$this.k", v: older("$$this.v") } } };
  const worked = { $cond: ["$worked", older("$worked"), "$$REMOVE"] };
  await facts.updateMany({}, [{ $set: { answers: { $arrayToObject: answers }, worked } }]);
  await moveBack(facts, {}, [{ disbelieved: { from: new Date(), to: new Date() } }], ms / 1000);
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
