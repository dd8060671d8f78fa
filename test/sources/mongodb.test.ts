import { MongoClient, ObjectId } from "mongodb";
import { expect, onTestFinished, test, vi } from "vitest";
import { startMongod } from "../../cli/mongod.ts";
import { PATIENTLY } from "../sensors/support.ts";
import { wrongAnswers } from "./checks.ts";
import { endOf, relayTo, sensorOn } from "./support.ts";

const PASSWORD = "mongo p@ss:w/rd";

test("documents are counted by an Extended JSON filter, and a wait outlasts an outage", async () => {
  const mongod = await startMongod({ auth: true });
  onTestFinished(mongod.stop);
  const first = new MongoClient(mongod.uri);
  await first.db("admin").command({ createUser: "etl", pwd: PASSWORD, roles: ["root"] });
  await first.close();
  const uri = `mongodb://etl:${encodeURIComponent(PASSWORD)}@127.0.0.1:${mongod.port}/shop?authSource=admin`;
  const client = new MongoClient(uri, { writeConcern: { journal: true } });
  onTestFinished(() => client.close());
  const orders = client.db().collection("orders_202406");
  const _id = new ObjectId();
  await orders.insertMany([{ _id, at: new Date("2024-06-17T03:00Z") }, { at: new Date("2024-06-16T03:00Z") }]);

  const credential = { username: "etl", password: PASSWORD, db: "admin", mechanism: "SCRAM-SHA-1" };
  const hubs = (port) => ({ db: "shop", tls: false, servers: [{ host: "127.0.0.1", port }], credential });
  const since = (date) => ({ at: { $gte: { $date: date } } });
  const rows = [
    [{ min_count: 2 }, /^ready: shop.orders_202406 has at least 2/],
    [{ connection: hubs(mongod.port), filter: { _id: { $oid: String(_id) } } }, /^ready/],
    [{ filter: since("{yyyy-mm-dd}T00:00:00+09:00"), min_count: 2 }, /^not yet: .* 1 matching document, of 2/],
    [{ database: "other" }, /^not yet: other\./],
    [{ filter: since("yesterday") }, /^InputError/],
    [{ filter: since("2024-06-17T00:00:00") }, /^InputError: .*offset/],
    [{ filter: { _id: { $oid: "1" } } }, /^InputError/],
    [{ filter: { at: { $after: 1 } } }, /^SetupError: .*\$after/],
    [{ filter: { $where: "true" } }, /^SetupError/],
    [{ database: "my.shop" }, /^SetupError/],
    [{ connection: { uri: uri.replace("etl:", "etl:wrong") } }, /^SetupError: .*login/],
    [{ connection: { uri: `${mongod.uri}/shop` } }, /^SetupError/],
    [{ connection: { host: "127.0.0.1" } }, /^SetupError: .*neither/],
  ];
  const usual = { connection: { uri }, collection: "orders_{yyyymm}", filter: {}, min_count: 1 };
  const asked = rows.map(([question, answer]) => [{ ...usual, ...question }, answer]);
  expect(await wrongAnswers("mongodb", "checkMongo", asked)).toEqual([]);

  const relay = await relayTo(mongod.port);
  const resource = { uri: `${uri.replace(String(mongod.port), relay.port)}&serverSelectionTimeoutMS=1000` };
  const sensor = sensorOn("wait_for_mongodb", resource, PASSWORD);
  const question = { collection: "orders_{yyyymm}", filter: '{"day": "{yyyy-mm-dd}"}' };
  const waiting = sensor.start({ ...question, timeout: 120, poke_interval: 0.3 });
  await vi.waitUntil(() => relay.closed > 0, PATIENTLY);
  await mongod.kill();
  const skipped = await sensor.run({ ...question, soft_fail: true });
  expect([endOf(skipped), relay.refused > 1]).toEqual(["skipped", true]);
  await mongod.restart();
  await orders.insertOne({ day: "2024-06-17" });
  expect((await waiting).result).toMatchObject({ status: "ready", value: { count: 1 } });
  expect(endOf(await sensor.run({ ...question, filter: { $nope: 1 }, soft_fail: true }))).toBe("SetupError");
});
