import { once } from "node:events";
import { createServer, get } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { readInput } from "../../scripts/lib/platform/input.ts";
import { inBucket } from "../../scripts/lib/sources/s3/bucket.ts";
import { bucketUrl, s3Fields } from "../../scripts/lib/sources/s3/connection.ts";
import { PATIENTLY, teamRepo } from "../sensors/support.ts";
import { run, start } from "../support/engine.ts";
import { programFor } from "../support/programs.ts";
import { startS3 } from "../support/s3.ts";
import { contentsOf, outcome, poke, READER, READY_CASES } from "./support.ts";

let started: ReturnType<typeof startS3> | undefined;
async function s3(context) {
  const program = await programFor(context, "SeaweedFS");
  started ??= startS3(program);
  return started;
}
afterAll(async () => (await started)?.stop());

const storageOf = (resource, seconds = 60) => inBucket(readInput(s3Fields, resource), seconds);
const connection = "$res:f/fantail/lake";

/** A server of the test's own, and a resource that leads to it. */
async function answering(respond, resource = { bucket: "lake", useSSL: false, endPoint: "127.0.0.1" }) {
  const server = createServer(respond);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { ...resource, port: server.address().port };
}

test("a bucket follows the rule that a folder does", async (context) => {
  const server = await s3(context);
  for (const [names, question, expected] of READY_CASES) {
    const { resource } = await server.bucket(contentsOf(names));
    expect([question, await outcome(storageOf(resource), question)]).toEqual([question, expected]);
  }
});

test("every page is read, but not those of a folder that cannot match", async (context) => {
  const keys = Array.from({ length: 1010 }, (_, n) => `in/archive/${n}.csv`);
  const { resource, put } = await (await s3(context)).bucket(
    contentsOf([...keys, "in/a.csv", "in/archive2.csv", "in/z.csv"]),
  );
  await put("in/empty/", "");
  const calls = vi.spyOn(globalThis, "fetch");
  onTestFinished(() => calls.mockRestore());
  expect(await outcome(storageOf(resource), { path: "in/*.csv", stable_for: 0 })).toEqual([
    "in/a.csv",
    "in/archive2.csv",
    "in/z.csv",
  ]);
  expect(calls.mock.calls.map(([{ url }]) => url.includes("start-after=in%2Farchive%2F"))).toEqual([false, true]);
  const { value } = await poke(storageOf(resource), { path: `s3://${resource.bucket}/in`, stable_for: 0 });
  expect(value.count).toBe(1013);
  await expect(poke(storageOf(resource), { path: "s3://other/in" })).rejects.toThrow(/not the connection's bucket/);
});

test("a refused login, a missing bucket and an inline connection fail at once", async (context) => {
  const { resource } = await (await s3(context)).bucket();
  for (const [change, advice] of [
    [{ secretKey: "another secret" }, /SignatureDoesNotMatch.*Check accessKey/],
    [{ accessKey: "nobody" }, /InvalidAccessKeyId/],
    [{ accessKey: "", secretKey: "" }, /AccessDenied/],
    [{ bucket: "never-made" }, /NoSuchBucket/],
  ]) {
    const refusal = { name: "SetupError", message: expect.stringMatching(advice) };
    await expect(poke(storageOf({ ...resource, ...change }), { path: "a" })).rejects.toMatchObject(refusal);
  }
  const inline = { endPoint: "127.0.0.1", port: resource.port, bucket: resource.bucket };
  const { error } = await run("wait_for_s3", { connection: inline, path: "a", soft_fail: true });
  expect(error).toEqual({ name: "InputError", message: expect.stringMatching(/^connection: must be a reference/) });
});

test("a deferred sensor is resumed when its object comes", async (context) => {
  const { resource, put } = await (await s3(context)).bucket();
  let listings = 0;
  const proxy = await answering((request, response) => {
    const to = { host: "127.0.0.1", port: resource.port, path: request.url, headers: request.headers };
    get(to, (reply) => reply.pipe(response.writeHead(reply.statusCode)).on("finish", () => listings++));
  }, resource);
  const args = { connection, path: "a.csv", mode: "deferred", poke_interval: 1, stable_for: 0 };
  const { done } = await start("wait_for_s3", args, { "f/fantail/lake": proxy });
  await vi.waitUntil(() => listings >= 3, PATIENTLY);
  await put("a.csv");
  expect((await done).result).toMatchObject({ status: "ready", pokes: 2 });
});

test("on_new_files starts a flow for a new object", async (context) => {
  const { resource, put } = await (await s3(context)).bucket({ "in/old.csv": "x" });
  const workspace = teamRepo(READER).root;
  const args = { connection, path: "in/*.csv", flow: "f/team/read", stable_for: 0, args: { bucket: resource.bucket } };
  const poll = async () =>
    (await run("on_new_files", args, { "f/fantail/lake": resource }, { workspace, env: { XDG_STATE_HOME: workspace } }))
      .result;
  expect(await poll()).toMatchObject({ noted: 1, started: [] });
  await put("in/new.csv");
  expect(await poll()).toMatchObject({ started: [{ path: "in/new.csv" }] });
});

const listing = (inner) => `<ListBucketResult>${inner}</ListBucketResult>`;
const OBJECT = "<Contents><Key>a</Key><Size>1</Size></Contents>";

test.each([
  ["503", (response) => response.writeHead(503).end("<Error><Code>SlowDown</Code></Error>")],
  ["429", (response) => response.writeHead(429).end()],
  ["a gateway's 404", (response) => response.writeHead(404).end("no route")],
  ["a page that is no listing", (response) => response.end("<html/>")],
  ["a listing that is cut off", (response) => response.end(`<ListBucketResult>${OBJECT}`)],
  [
    "a listing without end",
    (response) =>
      response.end(listing("<IsTruncated>true</IsTruncated><NextContinuationToken>t</NextContinuationToken>")),
  ],
  ["a reset", (response) => response.destroy()],
  ["a reply that never ends", (response) => response.write("<")],
])("%s is not yet", async (_, respond) => {
  const resource = await answering((_request, response) => respond(response));
  await expect(poke(storageOf(resource, 1), { path: "a" })).rejects.toMatchObject({ name: "OutageError" });
});

test.each([
  [{ endPoint: "minio.example", port: 9000, useSSL: false }, "http://minio.example:9000/lake"],
  [{ endPoint: "s3.example", pathStyle: false, port: 0 }, "https://lake.s3.example/"],
  [{ endPoint: " https://s3.example/ ", useSSL: false }, "https://s3.example/lake"],
  [{ endPoint: "", region: "ap-northeast-2" }, "https://s3.ap-northeast-2.amazonaws.com/lake"],
])("the resource %j is the bucket %s", (fields, url) => {
  expect(bucketUrl(readInput(s3Fields, { bucket: "lake", ...fields }))).toBe(url);
});

// Last, since a server that has been killed takes a while to store anything again.
test("wait_for_s3 outlasts an outage, and ends ready, skipped and failed, with no secret shown", async (context) => {
  const server = await s3(context);
  const { resource, put } = await server.bucket({ "out/20240617/part-0": "12345" });
  const args = { connection, path: "out/{yyyymmdd}/", date: "2024-06-17", marker: "_SUCCESS", stable_for: 0.1 };
  // Passes connections on, so that the test sees each poke, and one that finds the server dead.
  const seen = { up: 0, down: 0 };
  const { port } = await relay(resource.port, seen);
  const resources = {
    "f/fantail/lake_id": resource.accessKey,
    "f/fantail/lake_key": resource.secretKey,
    "f/fantail/lake": { ...resource, port, accessKey: "$var:f/fantail/lake_id", secretKey: "$var:f/fantail/lake_key" },
  };
  const begin = (more) => start("wait_for_s3", { ...args, poke_interval: 0.3, ...more }, resources);

  const ready = await begin({ mode: "reschedule" });
  await vi.waitFor(() => expect(seen.up).toBeGreaterThan(0), PATIENTLY);
  await server.kill();
  await vi.waitFor(() => expect(seen.down).toBeGreaterThan(0), PATIENTLY);
  const failed = await (await begin({ timeout: 0 })).done;
  await server.restart();
  await put("out/20240617/_SUCCESS", "");
  const ended = [await ready.done, await (await begin({ timeout: 0, soft_fail: true, min_count: 2 })).done, failed];

  expect(ended).toMatchObject([
    { result: { status: "ready", date: "2024-06-17", value: { files: [{ path: "out/20240617/part-0", size: 5 }] } } },
    { skipped: true, result: { summary: expect.stringContaining("has 1 of 2 files") } },
    { error: { name: "SensorTimeout", message: expect.stringContaining("S3 could not be reached") } },
  ]);
  for (const secret of [resource.accessKey, resource.secretKey]) expect(JSON.stringify(ended)).not.toContain(secret);
});

async function relay(to: number, seen) {
  const server = createTcpServer((client) => {
    const upstream = connect(to, "127.0.0.1", () => seen.up++);
    upstream.on("error", () => seen.down++).on("close", () => client.destroy());
    client
      .on("error", () => {})
      .pipe(upstream)
      .pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address();
}
