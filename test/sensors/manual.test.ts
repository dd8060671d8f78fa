import { exec } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { promisify } from "node:util";
import { expect, inject, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { onWindmill, run, start } from "../support/engine.ts";
import { FANTAIL } from "../support/engine-local.ts";
import { call, routeUrl } from "../support/engine-windmill.ts";
import { example } from "../support/manual.ts";
import { push } from "../support/windmill.ts";
import { PATIENTLY, scratchRoot, scratchSeoul, teamRepo } from "./support.ts";

const PAGE = "docs/sensors.md";
const BASH_EXAMPLE = readFileSync(new URL("../../examples/enough_lines.sh", import.meta.url), "utf8");

/** Runs a block of the manual in a folder that stands for /data, and gives what it printed. */
async function shell(code: string, cwd: string, env = {}) {
  const script = code.replaceAll("npx fantail", `"${process.execPath}" "${FANTAIL}"`).replaceAll("/data/", `${cwd}/`);
  const { stdout } = await promisify(exec)(`set -e\n${script}`, { cwd, env: { ...process.env, ...env } });
  return stdout && JSON.parse(stdout);
}

test.each([
  ["bike_list_daily", { status: "ready", lines: 2, rows: 1 }],
  ["bike_usage_daily", { status: "ready", date: "2024-06-16" }],
])("the pipeline %s runs as the manual shows", async (name, result) => {
  const { seoul, root, put, resources } = await scratchSeoul();
  put("resources.json", JSON.stringify(resources));
  put("bikeList/20240617/bikeList.csv");
  seoul.publish({ service: "tbCycleRentUseDayInfo", date: "2024-06-16", count: 7 });
  expect(await shell(example("docs/airflow.md", `fantail run ${name}`), root)).toMatchObject(result);
});

test("a sensor, then my step: the step runs if ready, and not after a skip", async () => {
  const workspace = teamRepo({ "f/team/sales.flow/flow.yaml": example(PAGE, "id: my_step") }).root;
  const { put, resources } = scratchRoot();
  const skipped = await run("f/team/sales", { timeout: 0 }, resources, { workspace });
  expect(skipped).toMatchObject({ ok: true, skipped: true, result: { status: "skipped" } });
  put("sales/20240617.csv");
  const { result } = await run("f/team/sales", { date: "2024-06-17" }, resources, { workspace });
  expect(result).toMatchObject({ path: "sales/20240617.csv", rows: 1 });
});

test("in a loop over days, the same steps pass over only the day that is missing", async () => {
  const { modules } = parse(example(PAGE, "id: my_step")).value;
  modules[0].value.input_transforms.date = { type: "javascript", expr: "flow_input.iter.value" };
  const iterator = { type: "javascript", expr: '["2024-06-01", "2024-06-02", "2024-06-03"]' };
  const flow = {
    summary: "",
    value: { modules: [{ id: "days", value: { type: "forloopflow", iterator, modules, skip_failures: false } }] },
  };
  const workspace = teamRepo({ "f/team/days.flow/flow.yaml": JSON.stringify(flow) }).root;
  const { resources } = scratchRoot({ "sales/20240601.csv": "id\n1\n", "sales/20240603.csv": "id\n1\n2\n" });
  const { result } = await run("f/team/days", { timeout: 0 }, resources, { workspace });
  expect(result).toMatchObject([{ rows: 1 }, { status: "skipped" }, { rows: 2 }]);
});

test.each([
  ["py", "import json"],
  ["ts", "export async function main"],
])("the %s example waits through a 503 and a reset, and fails on a 401", async (ending, words) => {
  const code = readFileSync(new URL(`../../examples/export_done.${ending}`, import.meta.url), "utf8");
  expect(code.slice(code.indexOf("\n") + 1)).toBe(example(PAGE, words));
  const [replies, paths] = [[503, "reset", "running", "done", 401], []];
  const server = createServer((request, response) => {
    const reply = replies[paths.push(request.url) - 1];
    if (reply === "reset") request.socket.resetAndDestroy();
    else response.writeHead(Number(reply) || 200, { connection: "close" }).end(JSON.stringify({ status: reply }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());

  const { root, put } = teamRepo({ [`f/team/export_done.${ending}`]: code });
  // With a lock, the server need not download a Python in order to make one.
  if (ending === "py") put("f/team/export_done.script.yaml", 'summary: ""\nlock: "# py: 3.11\\n"\n');
  const [make, tryIt] = example(PAGE, "export_done_sensor")
    .replace("localhost:8080", `127.0.0.1:${server.address().port}`)
    .split("\n");
  await shell(make, root);
  const args = { ...JSON.parse(tryIt.split("'")[1]), date: "2024-06-17", poke_interval: 0.1, soft_fail: true };
  const wait = () => run("f/team/export_done_sensor", args, {}, { workspace: root });
  expect((await wait()).result).toMatchObject({ status: "ready", value: { status: "done" } });
  expect((await wait()).error.message).toContain("401");
  expect(paths).toEqual(replies.map(() => "/exports/2024-06-17"));
});

test("install rewrites the flow that version 0.1 made, once, and leaves one that was changed by hand", async () => {
  const old = readFileSync(new URL("../stored/sensor-0.1.yaml", import.meta.url), "utf8");
  const [file, edited] = ["f/team/old.flow/flow.yaml", "f/team/edited.flow/flow.yaml"];
  const byHand = `${old.replace("  modules:\n", "  modules:\n    - { id: mine, value: { type: identity } }\n")}`;
  const { root } = teamRepo({ [file]: old, [edited]: byHand, "f/team/enough_lines.sh": BASH_EXAMPLE, "2024": "a\n" });
  const wait = (name) =>
    run("f/team/old", { file: `${root}/${name}`, date: "2024-06-17", timeout: 0 }, {}, { workspace: root });
  expect((await wait("2024")).result.status).toBe("ready");

  await shell("npx fantail install", root);
  const rewritten = readFileSync(`${root}/${file}`, "utf8");
  expect(rewritten).toContain("value: 75");
  expect(parse(rewritten).schema).toMatchObject({
    required: ["file"],
    properties: { mode: { enum: expect.arrayContaining(["deferred"]) } },
  });
  expect((await wait("{yyyy}")).result.status).toBe("ready");

  await shell("npx fantail install; npx fantail sensor f/team/enough_lines.sh", root);
  expect([file, edited].map((each) => readFileSync(`${root}/${each}`, "utf8"))).toEqual([rewritten, byHand]);
  expect(parse(readFileSync(`${root}/wmill.yaml`, "utf8")).includes).toEqual(
    expect.arrayContaining(["f/team/enough_lines.*", "f/team/enough_lines_sensor.flow/**", "f/team/old.flow/**"]),
  );
  if (!onWindmill) return;
  await push(inject("workspace"), root);
  expect(await call("GET", "flows/exists/f/team/enough_lines_sensor")).toBe(true);
});

test("one command makes a script a sensor", async () => {
  const { root } = teamRepo({ "f/team/enough_lines.sh": BASH_EXAMPLE, "orders.csv": "id\n1\n" });
  expect(await shell(example(PAGE, "--retry-exit-code 75"), root)).toMatchObject({ status: "ready", value: "2" });
});

test("a few lines of YAML do too", async () => {
  const yaml = example(PAGE, "Wait for a hundred lines");
  const { root, put } = teamRepo({ "f/team/enough_lines.sh": BASH_EXAMPLE, "hundred_lines.yaml": yaml });
  await shell(example(PAGE, "hundred_lines.yaml"), root);
  put("a.csv", "row\n".repeat(99));
  const args = { file: `${root}/a.csv`, at_least: 1, timeout: 0 };
  const { error } = await run("f/team/wait_for_hundred_lines", args, {}, { workspace: root });
  expect(error?.message).toContain("99 of 100 lines");
});

test.runIf(onWindmill)("curl wakes a sensor, with a token and not without", async () => {
  const { root, resources } = scratchRoot();
  onTestFinished((await start("wait_for_file", { path: "sales/20240617.csv" }, resources)).kill);
  const { url, id, token } = inject("workspace");
  await routeUrl("fantail/wake");
  const wake = () => shell(example(PAGE, "curl"), root, { WM_URL: url, WM_WORKSPACE: id, WM_TOKEN: token });
  await expect.poll(wake, PATIENTLY).toMatchObject({ woken: 1 });
  expect((await fetch(`${url}/api/r/${id}/fantail/wake`, { method: "POST" })).status).toBe(401);
});
