import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { MongoClient } from "mongodb";
import { expect, onTestFinished, test, vi } from "vitest";
import { bunPath } from "../../bin/bun.js";
import { startMongod } from "../../cli/mongod.ts";
import { PACKAGE_ROOT } from "../../cli/sources.ts";

async function withNotes(uri, work) {
  const client = new MongoClient(uri, { serverSelectionTimeoutMS: 500, writeConcern: { journal: true } });
  try {
    return await work(client.db("test").collection("notes"));
  } finally {
    await client.close();
  }
}

test("a server that is killed comes back with its data, and holds its port against a second", async () => {
  const mongod = await startMongod();
  onTestFinished(mongod.stop);
  await withNotes(mongod.uri, (notes) => notes.insertOne({}));
  await expect(startMongod({ port: mongod.port })).rejects.toThrow("did not start");
  await mongod.kill();
  await mongod.restart();
  expect(await withNotes(mongod.uri, (notes) => notes.countDocuments())).toBe(1);
});

test("the server ends when the process that started it is killed", async () => {
  const code = `const { startMongod } = await import(${JSON.stringify(join(PACKAGE_ROOT, "cli/mongod.ts"))});
    console.log((await startMongod()).uri);`;
  const owner = spawn(bunPath(), ["-e", code]);
  const uri = String(await once(owner.stdout, "data")).trim();
  const count = () => withNotes(uri, (notes) => notes.countDocuments());
  expect(await count()).toBe(0);
  owner.kill("SIGKILL");
  await vi.waitFor(() => expect(count()).rejects.toThrow("ECONNREFUSED"), 20_000);
});
