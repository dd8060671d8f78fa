// The floor for judging again: reads every invoice, and writes to those that the last run changed. It judges nothing.
import { type AnyBulkWriteOperation, MongoClient } from "mongodb";
import { fixBunSockets } from "../scripts/lib/mongo/bun_sockets.ts";

fixBunSockets();
const [uri = "", database] = process.argv.slice(2);
const client = new MongoClient(uri);
const records = client.db(database).collection("Data");
const last = await records.findOne({ "data.gov.reason": "below_minimum" });
const updates: AnyBulkWriteOperation[] = [];
let written = 0;
const flush = async (): Promise<void> => {
  if (updates.length > 0) written += (await records.bulkWrite(updates.splice(0), { ordered: false })).modifiedCount;
};
for await (const { _id, fantail } of records.find({ "data.campaign": "tea" }, { batchSize: 1000 })) {
  if (fantail.run_id !== last?.fantail.run_id) continue;
  const $set = { "data.gov.status": "審查中", "data.gov.reason": "", updated_timestamp: new Date() };
  if (updates.push({ updateOne: { filter: { _id }, update: { $set } } }) === 1000) await flush();
}
await flush();
await client.close();
process.stdout.write(String(written));
