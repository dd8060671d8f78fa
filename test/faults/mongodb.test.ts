import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Double } from "mongodb";
import { expect, onTestFinished, test } from "vitest";
import { withDatabase } from "../../scripts/lib/mongo/connect.ts";
import { mongoUri } from "../support/mongo.ts";
import { scene, until } from "../support/scene.ts";

/** Passes everything on, after `alter` has had each reply. A reply that it does not give back is lost. */
async function proxy(alter) {
  const server = createServer((job) => {
    const mongod = connect(Number(new URL(mongoUri).port), "127.0.0.1");
    for (const socket of [job, mongod])
      socket.on("error", () => {}).on("close", () => [job.destroy(), mongod.destroy()]);
    job.pipe(mongod).on("data", (reply) => job.write(alter(reply) ?? ""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `mongodb://127.0.0.1:${server.address().port}/?directConnection=true`;
}

test("a proxy that silences the working connections but not the heartbeats ends in an error that says so", async () => {
  const uri = await proxy((reply) => (reply.includes("maxWireVersion") ? reply : undefined));
  const works = [(things) => things.findOne(), (things) => things.bulkWrite([{ deleteOne: { filter: {} } }])];
  for (const work of works) {
    const ended = withDatabase(`${uri}&socketTimeoutMS=200`, "silenced", ({ db }) => work(db.collection("things")));
    await expect(ended).rejects.toMatchObject({
      name: "OutageError",
      message: expect.stringContaining("did not answer in time"),
    });
  }
  const byDefault = await withDatabase(uri, "silenced", async ({ db }) => db.client.options.socketTimeoutMS);
  expect(byDefault).toBe(50_000);
});

test("a server that is too old is refused by name before any work", async () => {
  const uri = await proxy((reply) => {
    const at = reply.indexOf("maxWireVersion\0");
    if (at >= 0) reply.writeInt32LE(9, at + "maxWireVersion\0".length);
    return reply;
  });
  await expect(withDatabase(uri, "old", async () => expect.unreachable())).rejects.toThrow(
    /^MongoDB \d+\.\d+\.\d+ is too old: fantail needs 5\.0 or later/,
  );
});

// Old servers write a double with six digits, so two dates looked alike there.
test("a date that is stored as a double, and changed during its check, is not approved on the old reply", async () => {
  const { campaign, ministry, start, records, verdict } = await scene({ store: { invoice_date_from: undefined } });
  const record = campaign.submit("", campaign.issued({ day: "2024-07-15" }), { invDate: new Double(20240715) });
  ministry.misbehave = () => ({ delayMs: 1500 });
  const { done } = await start("verify_invoices");
  await until(() => ministry.calls.length > 0);
  await records.updateOne({ _id: record._id }, { $set: { "data.invDate": new Double(20240716) } });
  expect([(await done).result.by_status, await verdict(record)]).toEqual([{ skipped: 1 }, "pending"]);
});
