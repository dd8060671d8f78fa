import { exec } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, inject, onTestFinished, test } from "vitest";
import { compactDay } from "../../scripts/lib/platform/calendar.ts";
import { onWindmill, run, start } from "../support/engine.ts";
import { FANTAIL } from "../support/engine-local.ts";
import { routeUrl } from "../support/engine-windmill.ts";
import { example } from "../support/manual.ts";
import { PATIENTLY, scratchRoot, scratchSeoul, seoulDay, teamRepo } from "./support.ts";

const PAGE = "docs/sensors.md";
const today = compactDay(seoulDay());
const BASH_EXAMPLE = readFileSync(new URL("../../examples/enough_lines.sh", import.meta.url), "utf8");

/** Runs a block of the manual in a folder that stands for /data, and gives what it printed. */
async function shell(code: string, cwd: string, env = {}) {
  const script = code.replaceAll("npx fantail", `"${process.execPath}" "${FANTAIL}"`).replaceAll("/data/", `${cwd}/`);
  const { stdout } = await promisify(exec)(`set -e\n${script}`, { cwd, env: { ...process.env, ...env } });
  return stdout && JSON.parse(stdout);
}

test.each([
  [PAGE, "wait_for_file", { status: "ready", path: `sales/${today}/*.csv` }],
  [PAGE, "wait_for_seoul_data", { status: "ready", date: seoulDay(-1) }],
  ["docs/airflow.md", "bike_list_daily", { status: "ready", lines: 2, rows: 1 }],
  ["docs/airflow.md", "bike_usage_daily", { status: "ready", date: "2024-06-16" }],
  [PAGE, "count_rows", { rows: 7 }, "download_seoul_data"],
])("%s: fantail run %s", async (page, name, result, first?: string) => {
  const { seoul, root, put } = await scratchSeoul();
  const resources = JSON.parse(example(PAGE, '"your key"'));
  resources["f/fantail/file_root"].path = root;
  Object.assign(resources["f/fantail/seoul_open_data"], seoul.resource);
  put("resources.json", JSON.stringify(resources));
  put(`sales/${today}/a.csv`);
  put("bikeList/20240617/bikeList.csv");
  seoul.publish({ service: "bikeList", count: 7 });
  for (const date of [seoulDay(-1), "2024-06-16"]) seoul.publish({ service: "tbCycleRentUseDayInfo", date, count: 7 });
  // A queue of its own keeps the download from waking the sensors of other tests.
  if (first) await shell(example(page, `fantail run ${first}`), root, { TMPDIR: root });
  expect(await shell(example(page, `fantail run ${name}`), root)).toMatchObject(result);
});

test("a sensor, then my step: the step runs if ready, and not after a skip", async () => {
  const workspace = teamRepo({ "f/team/sales.flow/flow.yaml": example(PAGE, "id: my_step") }).root;
  const { put, resources } = scratchRoot();
  const skipped = await run("f/team/sales", { timeout: 0 }, resources, { workspace });
  expect(skipped).toMatchObject({ ok: true, skipped: true, result: { status: "skipped" } });
  put(`sales/${today}.csv`);
  expect((await run("f/team/sales", {}, resources, { workspace })).result).toMatchObject({ rows: 1 });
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
