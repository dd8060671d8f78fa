// What is made of runs and refusals that only a real Windmill gives, answered by a stand-in for its API.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { readConnection } from "../../scripts/lib/platform/connection.ts";
import { timeOf } from "../../scripts/lib/platform/time.ts";
import { advance } from "../../scripts/lib/sources/flows/backfill.ts";
import { checkFlow } from "../../scripts/lib/sources/flows/check.ts";
import { dateOfRun } from "../../scripts/lib/sources/flows/run_date.ts";

const DOWNLOAD = "f/fantail/download_seoul_data";

/** Lists `jobs`, shows no flow and no resource but `visible`, and gives the inputs of the runs that are started. */
async function windmillWith(jobs, visible = []) {
  const started = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://127.0.0.1");
    const isListed = ({ job_kind = "flow", parent_job = null, created_at }) =>
      query.get("job_kinds").split(",").includes(job_kind) &&
      parent_job === query.get("parent_job") &&
      created_at <= (query.get("created_before") ?? created_at) &&
      !query.has("running") &&
      !query.has("args");
    if (request.method === "POST") started.push(await json(request));
    if (pathname.includes("get_value_interpolated/f/team")) response.statusCode = 401;
    const lists = { "jobs/list": () => jobs.filter(isListed), "resources/list": () => visible };
    const reply = lists[pathname.split("/").slice(4).join("/")]?.() ?? (pathname.endsWith("list") ? [] : {});
    response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  vi.stubEnv("BASE_URL", `http://127.0.0.1:${server.address().port}`);
  onTestFinished(() => void (server.close() && vi.unstubAllEnvs()));
  return started;
}

const ran = (id, day, more) => {
  const at = `${day}T03:00:00Z`;
  return { id, success: true, args: {}, created_at: at, started_at: at, ...more };
};
const waitFor = (flow, date) =>
  checkFlow({ flow, wait_for_rerun: false }, { time: timeOf(date, "Asia/Seoul"), limit: 5, now: Date.now });

test.each([
  [{ service: "CardSubwayStatsNew" }, "2024-06-16"],
  [{ service: "CardSubwayStatsNew", offset: "-2D" }, "2024-06-15"],
  [{ service: "CardSubwayStatsNew", offset: "-2d", date: "2024-06-10" }, "2024-06-08"],
  [{ service: "CardSubwayStatsNew", offset: "yesterday" }, undefined],
  [{ service: "bikeListHist" }, "2024-06-17T11"],
  [{ service: "CardSubwayTime" }, "2024-05"],
  [{ service: "citydata_ppltn" }, "2024-06-17"],
  [{ service: "other", filters: "none" }, "2024-06-17"],
])("a download with %j is for %s", (args, date) => {
  expect(dateOfRun(DOWNLOAD, ran("a", "2024-06-17", { args }), {}, "2024-06-17")?.date).toBe(date);
});

test("a backfill of Seoul's data with its schedule's offset asks for each date itself, once", async () => {
  const args = { service: "CardSubwayStatsNew", offset: "-5d" };
  const started = await windmillWith([
    ran("a", "2024-06-22", { args }),
    ran("b", "2024-06-23", { args: { ...args, offset: "yesterday" }, success: false }),
  ]);
  const plan = { flow: DOWNLOAD, from: "2024-06-17", to: "2024-06-18", step: "day", args, parallelism: 2 };
  const { statuses } = await advance({ ...plan, timezone: "UTC", omitted: [], statuses: [], joined: {} }, Date.now);
  expect(statuses).toEqual(["already_done", "running"]);
  expect(started).toEqual([{ service: args.service, date: "2024-06-18" }]);
});

test("a run that a schedule's skip handler wraps counts, and so does its being skipped", async () => {
  await windmillWith([
    ran("a", "2024-06-17", { job_kind: "singlestepflow" }),
    ran("a1", "2024-06-17", { parent_job: "a" }),
    ran("b", "2024-06-18", { job_kind: "singlestepflow" }),
    ran("b1", "2024-06-18", { parent_job: "b", is_skipped: true }),
  ]);
  expect((await waitFor("f/team/daily", "2024-06-17")).ready).toBe(true);
  await expect(waitFor("f/team/daily", "2024-06-18")).rejects.toMatchObject({ name: "UpstreamSkipped" });
});

test("a flow or resource that the user may not see fails at once, unlike an outage", async () => {
  await windmillWith([], [{ path: "f/team/open" }]);
  await expect(waitFor("f/team/hidden", "2024-06-17")).rejects.toThrow("no flow f/team/hidden that this user may see");
  await expect(readConnection("f/team/hidden", z.object({}))).rejects.toMatchObject({
    name: "SetupError",
    message: "This user may not read the resource f/team/hidden",
  });
  await expect(readConnection("f/team/open", z.object({}))).rejects.toMatchObject({ name: "OutageError" });
});
