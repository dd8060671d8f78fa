import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { readInput } from "../../scripts/lib/platform/input.ts";
import { verbatimOrPlain } from "../../scripts/lib/platform/verbatim.ts";
import { run } from "../support/engine.ts";
import { scratchRoot } from "./support.ts";

const [KEY, SECRET] = ["$var:f/fantail/key", "sesame4711"];

test.each([
  ["wait_for_file", { path: KEY, marker: null, timeout: 0 }, `${KEY} is not there`],
  ["wait_for_seoul_data", { service: KEY, timeout: 0 }, "service: must be a service's name"],
  ["wait_for_seoul_data", { service: "other", filters: KEY, timeout: 0 }, "has no rows yet"],
  ["download_seoul_data", { service: "other", filters: KEY, path: KEY }, `${KEY} is empty`],
])("%s takes a reference for text", async (flow, args, message) => {
  const asked = [];
  const noRows = JSON.stringify({ RESULT: { CODE: "INFO-200", MESSAGE: "" } });
  const server = createServer(({ url }, response) => asked.push(url) && response.end(noRows));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const seoul = {
    "f/fantail/seoul_open_data": { api_key: "abcdef123456", base_url: `http://127.0.0.1:${server.address().port}` },
  };
  const ended = await run(flow, args, { ...scratchRoot().resources, ...seoul, "f/fantail/key": SECRET });
  expect(JSON.stringify(ended)).toContain(message);
  expect(JSON.stringify([ended, asked])).not.toContain(SECRET);
});

test.each(["a.csv", "2024", "[12]", "true", 'say "a".txt'])("%s is the same as JSON text and as it is", (path) => {
  const read = (sent) => readInput(z.object({ path: verbatimOrPlain(z.string()) }), { path: sent }).path;
  expect([read(path), read(JSON.stringify(path))]).toEqual([path, path]);
});

test("a poke takes a path as it is, even one that was sent as a number", async () => {
  const args = { file_root: "$res:f/fantail/file_root", path: 20240617, stable_for: 0 };
  expect((await run("poke_file", args, scratchRoot({ 20240617: "x" }).resources)).result.ready).toBe(true);
});
