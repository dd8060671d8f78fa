import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { withDatabase } from "../../scripts/lib/mongo/connect.ts";
import { mongoUri } from "../support/mongo.ts";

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
