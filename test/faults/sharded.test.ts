import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { MongoClient } from "mongodb";
import { expect, onTestFinished, test } from "vitest";
import { mongodBinary, startMongod } from "../../cli/mongod.ts";
import { freePort, startServer } from "../../cli/server.ts";
import { scene, times, until } from "../support/scene.ts";
import { isLong, LIMIT_MS } from "./seed.ts";

async function connect(uri) {
  const client = new MongoClient(uri, { directConnection: true });
  onTestFinished(() => client.close());
  return client;
}

/** A replica set of one member. */
async function member(replicaSet, role) {
  const mongod = await startMongod({ replicaSet, flags: [role] });
  onTestFinished(() => mongod.stop());
  const [admin, host] = [(await connect(mongod.uri)).db("admin"), `127.0.0.1:${mongod.port}`];
  await admin.command({ replSetInitiate: { _id: replicaSet, members: [{ _id: 0, host }] } });
  await until(async () => (await admin.command({ hello: 1 })).isWritablePrimary);
  return `${replicaSet}/${host}`;
}

test("carriers are bound and synced in a collection that is sharded by tag and time", { timeout: LIMIT_MS }, async ({
  skip,
}) => {
  skip(!isLong, "it starts three servers, so only the long run has it");
  const binary = join(dirname(await mongodBinary()), "mongos");
  skip(!existsSync(binary), "there is no mongos beside mongod");
  const [config, shard] = await Promise.all([member("config", "--configsvr"), member("shard", "--shardsvr")]);
  const port = await freePort();
  const flags = ["--bind_ip=127.0.0.1", `--port=${port}`, `--configdb=${config}`, "--nounixsocket"];
  const mongos = await startServer({ binary, prepare: () => flags, ready: "Waiting for connections" });
  onTestFinished(() => mongos.stop());

  const uri = `mongodb://127.0.0.1:${port}`;
  const { campaign, run, settings } = await scene({ store: { uri } });
  const client = await connect(uri);
  const [admin, records] = [client.db("admin"), client.db(settings.database).collection("Data")];
  await admin.command({ addShard: shard });
  await admin.command({ enableSharding: settings.database });
  await admin.command({ shardCollection: records.namespace, key: { tag: 1, created_timestamp: 1 } });
  const invoices = times(3, () => campaign.unissued({ day: new Date().toISOString().slice(0, 10) }));
  await records.insertOne(campaign.carrier("", {}, invoices));

  expect((await run("validate_carriers")).by_status).toEqual({ bound: 1 });
  expect((await run("sync_carrier_invoices")).totals).toEqual({ new_invoices: 3 });
  invoices[0].status = "作廢";
  expect((await run("sync_carrier_invoices")).totals).toEqual({ new_invoices: 0 });
  const stored = await records.find({ tag: "invoice_carrier" }).sort("data.invNum").toArray();
  expect(stored.map(({ data }) => `${data.invStatus} ${data.items.length}`)).toEqual([
    "作廢 1",
    "已確認 1",
    "已確認 1",
  ]);
});
