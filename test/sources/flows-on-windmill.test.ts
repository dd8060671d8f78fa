// What only a real Windmill has: schedules, and workers and a server that can die.
import { exec } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { shifted, timeAt } from "../../scripts/lib/platform/time.ts";
import { PATIENTLY } from "../sensors/support.ts";
import { onWindmill } from "../support/engine.ts";
import { call } from "../support/engine-windmill.ts";
import { endOf } from "./support.ts";
import { upstream } from "./upstream.ts";

const COMMANDS = [process.env.FANTAIL_TEST_KILL_WORKER, process.env.FANTAIL_TEST_RESTART_SERVER];

/** Schedules a flow daily or hourly, with its next run in a few seconds, and gives that run once it has ended. */
async function scheduledRun(flow, timezone, every: "day" | "hour", args = {}) {
  const at = new Date(Date.now() + 4000);
  const [hour, minute, second] = at.toLocaleTimeString("en-GB", { timeZone: timezone }).split(":").map(Number);
  const schedule = `${second} ${minute} ${every === "day" ? hour : "*"} * * *`;
  const path = `f/team/schedule_${crypto.randomUUID().slice(0, 8)}`;
  await call("POST", "schedules/create", {
    path,
    schedule,
    timezone,
    script_path: flow,
    is_flow: true,
    args,
    enabled: true,
  });
  onTestFinished(() => call("DELETE", `schedules/delete/${path}`));
  const ended = async () => (await call("GET", `jobs/completed/list?schedule_path=${path}&has_null_parent=true`))[0];
  const { id } = await vi.waitUntil(ended, PATIENTLY);
  return { time: timeAt(Number(at), timezone), ...(await call("GET", `jobs_u/completed/get/${id}`)) };
}

test.skipIf(!onWindmill)("a scheduled run counts for its own zone's day, for a sensor and for a backfill", async () => {
  const { flow, run, set } = upstream({});
  const wait = async (args) => endOf(await run("wait_for_flow", { flow, timeout: 0, ...args }));
  expect(await wait({})).toBe("SensorTimeout");
  // This zone is always a day ahead of the sensor's.
  const { time } = await scheduledRun(flow, "Pacific/Kiritimati", "day", { region: "eu" });
  const [before, after] = ["-1d", "1d"].map((offset) => shifted(time, offset).date);
  const ends = await Promise.all([{ date: time.date }, { date: before }, { date: after }].map(wait));
  expect(ends).toEqual(["ready", "SensorTimeout", "SensorTimeout"]);
  const downstream = await scheduledRun("f/fantail/wait_for_flow", "Etc/GMT+10", "day", {
    flow,
    offset: "1d",
    timeout: 0,
  });
  expect(downstream.result).toMatchObject({ status: "ready", date: time.date });

  const { result } = await run("backfill", { flow, from: before, to: time.date, args: { region: "eu" } });
  expect(result.runs.map(({ status }) => status)).toEqual(["succeeded", "already_done"]);
  set({ [time.date]: "broken" });
  await run(flow, { date: time.date });
  expect(await wait({ date: time.date })).toBe("UpstreamFailed");
});

test.skipIf(!onWindmill)("an hourly sensor waits for its own hour of an hourly flow, in any zone", async () => {
  const { flow, run } = upstream({});
  await run("wait_for_flow", { flow, timeout: 0 });
  const { time } = await scheduledRun(flow, "UTC", "hour");
  const [same, next] = await Promise.all(
    [{}, { offset: "1d" }].map((args) =>
      scheduledRun("f/fantail/wait_for_flow", "Asia/Taipei", "hour", { flow, timeout: 0, ...args }),
    ),
  );
  const isSameHour = same.time.hour === timeAt(time.at, "Asia/Taipei").hour;
  expect(same.result).toMatchObject(isSameHour ? { date: same.time.hour } : { error: { name: "SensorTimeout" } });
  expect(next.result.error.message).toContain(`has not run for ${shifted(next.time, "1d").hour}`);
});

test.skipIf(!onWindmill || !COMMANDS.every(Boolean))(
  "a backfill starts each date once through a killed worker and a restart",
  { timeout: 600_000 },
  async () => {
    const { flow, run, ran } = upstream({});
    const backfill = run("backfill", { flow, from: "2024-06-01", to: "2024-06-30", parallelism: 2 });
    for (const [index, command] of COMMANDS.entries()) {
      await vi.waitUntil(() => ran().length > 5 + 10 * index, { timeout: 200_000 });
      await promisify(exec)(command);
    }
    const { runs } = (await backfill).result;
    const started = await call("GET", `jobs/completed/list?script_path_exact=${flow}&job_kinds=flow`);
    expect(started.map(({ id }) => id).sort()).toEqual(runs.map(({ run_id }) => run_id).sort());
    expect(runs.filter(({ status }) => status === "succeeded")).toHaveLength(30);
  },
);
