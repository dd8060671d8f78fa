import { exec } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { compactDay } from "../../scripts/lib/platform/calendar.ts";
import { scratchSeoul, seoulDay, teamRepo } from "../sensors/support.ts";
import { FANTAIL } from "../support/engine-local.ts";
import { example } from "../support/manual.ts";
import { READER } from "./support.ts";

const today = compactDay(seoulDay());

test.each([
  ["files", "wait_for_file", { status: "ready", path: `sales/${today}/*.csv` }],
  ["files", "on_new_files", { noted: 1, started: [] }],
  ["files", "count_rows", { rows: 2, date: seoulDay() }],
  ["seoul", "wait_for_seoul_data", { status: "ready", date: seoulDay(-1) }],
  ["seoul", "download_seoul_data", { rows: 7, path: `bikeList/${today}/bikeList.csv` }],
])("docs/%s.md: fantail run %s", async (topic, name, result) => {
  const page = `docs/${topic}.md`;
  const [{ seoul }, { root, put }] = [await scratchSeoul(), teamRepo(READER)];
  const resources = JSON.parse(example(page, '"/data"').replace("/data", root));
  Object.assign(resources["f/fantail/seoul_open_data"] ?? {}, seoul.resource);
  put("resources.json", JSON.stringify(resources));
  for (const file of ["a.csv", "b.csv", "_SUCCESS", "../../inbox/a.csv"]) put(`sales/${today}/${file}`);
  seoul.publish({ service: "bikeList", count: 7 });
  seoul.publish({ service: "tbCycleRentUseDayInfo", date: seoulDay(-1), count: 7 });
  const command = example(page, `fantail run ${name}`).replace("npx fantail", `"${process.execPath}" "${FANTAIL}"`);
  // A queue of its own keeps the download from waking the sensors of other tests.
  const env = { ...process.env, TMPDIR: root, XDG_STATE_HOME: root };
  expect(JSON.parse((await promisify(exec)(command, { cwd: root, env })).stdout)).toMatchObject(result);
});
