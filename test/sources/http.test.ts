import { once } from "node:events";
import { createServer } from "node:http";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { urlOf } from "../../scripts/lib/sources/http/request.ts";
import { wrongAnswers } from "./checks.ts";
import { endOf, sensorOn } from "./support.ts";

const TOKEN = "http-s3cret-token";

async function serve(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${server.address().port}` };
}

test("a reply is ready, not yet, a transient error or a set-up fault", async () => {
  const other = await serve((_, response) => response.end("moved"));
  const { url, requests } = await serve((request, response) => {
    const name = request.url.replace(/^\/v1\/?|\?.*/g, "");
    const location = { away: `${other.url}/file`, near: "job", circle: "circle" }[name];
    if (location) return response.writeHead(302, { location }).end();
    if (Number(name)) return response.writeHead(Number(name)).end();
    if (name === "later") return response.writeHead(429, { "retry-after": "120" }).end();
    if (name === "reset") return request.socket.destroy();
    if (name === "stall") return response.write("{");
    if (name === "huge") return response.end(Buffer.alloc(11 * 2 ** 20));
    if (name === "page") return response.end("<p>完成 2024-06-17</p>\n");
    response.end(JSON.stringify({ jobs: [{ state: "done", rows: 0, ok: true }], key: request.headers["x-key"] }));
  });
  const connection = { base_url: `${url}/v1/?tenant=7`, headers: { "X-Key": TOKEN } };
  const rows = [
    [{}, /^ready/],
    [{ path: "/page?day={yyyymmdd}", contains: "完成 {yyyy-mm-dd}" }, /^ready/],
    [{ path: "page", contains: "失敗" }, /^not yet/],
    [{ path: "page", json_path: "state" }, /^not yet: .*not JSON/],
    [{ json_path: "jobs.0.state", equals: "done" }, /^ready/],
    [{ json_path: "$.jobs[0].ok", equals: "true" }, /^ready/],
    [{ json_path: "jobs.0.rows", equals: "0" }, /^ready/],
    [{ json_path: "jobs.0.rows" }, /^not yet/],
    [{ json_path: "jobs.0.state", equals: "don" }, /^not yet: .*is "done"/],
    [{ json_path: "jobs.1.state" }, /^not yet: .*without jobs.1.state/],
    [{ json_path: "constructor" }, /^not yet/],
    [{ path: "near", json_path: "key" }, /^ready: .*is "\*\*\*"/],
    [{ path: "away", equals: "moved" }, /^ready/],
    [{ path: "circle" }, /^SetupError: .*redirected/],
    [{ path: "huge" }, /^ready/],
    [{ path: "huge", contains: "x" }, /^SetupError: .*more than 10 MB/],
    [{ path: "reset" }, /^OutageError/],
    [{ path: "stall", contains: "x" }, /^OutageError: .*did not answer/],
    [{ path: "later" }, /^not yet: .*429, for 120 s$/],
    [{ path: "204" }, /^ready/],
    ...[404, 429, 500, 503].map((path) => [{ path: String(path) }, /^not yet/]),
    ...[400, 401, 403].map((path) => [{ path: String(path) }, /^SetupError/]),
    ...["../admin", "%2e%2e/admin", "..%2fadmin", other.url, other.url.slice(5)].map((path) => [
      { path },
      /^InputError/,
    ]),
  ];
  const asked = rows.map(([question, answer]) => [{ connection, ...question }, answer]);
  expect(await wrongAnswers("http", "checkHttp", asked, 2)).toEqual([]);
  expect(requests.slice(0, 2).map(({ url }) => url)).toEqual(["/v1/?tenant=7", "/v1/page?tenant=7&day=20240617"]);
  expect(other.requests.map(({ url, headers }) => [url, headers["x-key"]])).toEqual([["/file", undefined]]);
});

test("no path leaves base_url", () => {
  const piece = fc.constantFrom("/", "\\", "..", ".", "%2e", "%2F", "@", ":", "?", "#", "\t", "v1", "x", "http:", "//");
  const staysInside = (pieces) => {
    try {
      return /^http:\/\/service\.test\/v1(\/|\?|#|$)/.test(urlOf("http://service.test/v1", pieces.join("")).href);
    } catch (error) {
      return error.name === "InputError";
    }
  };
  fc.assert(fc.property(fc.array(piece), staysInside), { seed: 14, numRuns: 5000 });
});

test("a wait outlasts an outage, and a caller cannot send a secret elsewhere", async () => {
  const replies = ["running", "reset", 503, "done"];
  const { url, requests } = await serve((request, response) => {
    const reply = replies.length > 1 ? replies.shift() : replies[0];
    if (reply === "reset") request.socket.destroy();
    else if (request.url === "/private") response.writeHead(401).end();
    else response.writeHead(Number(reply) || 200).end(JSON.stringify({ state: reply }));
  });
  const sensor = sensorOn("wait_for_http", { base_url: url, headers: { "X-Key": "$var:f/fantail/token" } }, TOKEN);
  const question = { path: "exports/{yyyymmdd}", json_path: "state", equals: "done" };
  const { result } = await sensor.run({ ...question, mode: "deferred", timeout: 120, poke_interval: 0.1 });
  expect(result).toMatchObject({ status: "ready", path: "exports/20240617", value: { status: 200, found: "done" } });
  expect([replies, requests[0].headers["x-key"]]).toEqual([["done"], TOKEN]);

  const inline = { base_url: `${url}/inline`, headers: { "X-Key": "$var:f/fantail/token" } };
  const ends = await Promise.all([
    sensor.run({ path: "$var:f/fantail/token", contains: "$var:f/fantail/token", soft_fail: true }),
    sensor.run({ path: "private", soft_fail: true, timeout: 600 }),
    sensor.run({ connection: inline }),
  ]);
  expect(ends.map(endOf)).toEqual(["skipped", "SetupError", "InputError"]);
  expect(ends[2].error.message).toMatch(/^connection: must be a reference/);
  expect(requests.map(({ url }) => url).filter((path) => /inline|token/.test(path))).toEqual(["/$var:f/fantail/token"]);
});
