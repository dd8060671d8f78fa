import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { datesBetween } from "../../scripts/lib/sources/flows/range.ts";
import { dateOfRun, stepOf } from "../../scripts/lib/sources/flows/run_date.ts";
import { PATIENTLY, scratchRoot } from "../sensors/support.ts";
import { startChat } from "../support/chat.ts";
import { run as runFlow } from "../support/engine.ts";
import { endOf } from "./support.ts";
import { upstream } from "./upstream.ts";

test("a backfill reports each date, and a second one runs only those that did not succeed", async () => {
  const chat = await startChat();
  const { flow, run, set, ran } = upstream(
    {
      "2024-06-07": "missing",
      "2024-06-19": "missing",
      "2024-06-23": "broken",
    },
    chat.resources,
  );
  const june = { flow, from: "2024-06-01", to: "2024-06-30", args: { region: "eu" }, parallelism: 10 };
  const others = ({ result }, status) =>
    result.runs.filter((day) => day.status !== status).map((day) => `${day.date} ${day.status}`);

  const first = await run("backfill", june);
  expect(first.error.message).toBe(`${flow} for 30 days: 1 failed, 2 skipped, 27 succeeded.`);
  expect(others(first, "succeeded")).toEqual(["2024-06-07 skipped", "2024-06-19 skipped", "2024-06-23 failed"]);
  expect(first.result.html).toContain("2024-06-23 is broken");
  expect(ran()).toHaveLength(30);

  set({});
  const second = await run("backfill", june);
  expect(others(second, "already_done")).toEqual([
    "2024-06-07 succeeded",
    "2024-06-19 succeeded",
    "2024-06-23 succeeded",
  ]);
  expect([second.ok, ran().slice(30).sort()]).toEqual([true, ["2024-06-07", "2024-06-19", "2024-06-23"]]);

  await run("backfill", { ...june, to: "2024-06-01", args: {} });
  await run("backfill", { ...june, from: "2024-06-30", rerun: true });
  expect(ran().slice(33)).toEqual(["2024-06-01", "2024-06-30"]);
  expect(chat.texts).toEqual([expect.stringContaining("1 failed"), expect.stringContaining("27 already done")]);
}, 600_000);

test("a backfill keeps to its parallelism, and joins a run that is already going", async () => {
  const { flow, run, start, set, ran } = upstream({ "2024-06-01": "held", "2024-06-02": "held" });
  const byHand = await start(flow, { date: "2024-06-01", region: "" });
  await vi.waitUntil(() => ran().length === 1, PATIENTLY);
  const backfill = run("backfill", { flow, from: "2024-06-01", to: "2024-06-03", parallelism: 2 });
  await vi.waitUntil(() => ran().length === 2, PATIENTLY);
  expect(endOf(await run("wait_for_flow", { flow, date: "2024-06-02", timeout: 0 }))).toBe("SensorTimeout");
  expect(ran()).toEqual(["2024-06-01", "2024-06-02"]);
  set({});
  expect((await backfill).result.succeeded).toBe(3);
  expect([(await byHand.done).ok, ran().length]).toEqual([true, 3]);
});

test("a sensor inside a backfill reads its date, and no run is for an hour that the clocks skip", async () => {
  const { resources } = scratchRoot({ "0331/01.csv": "1", "0331/03.csv": "3" });
  const args = { path: "{mm}{dd}/{hh}.csv", timezone: "Europe/Paris", stable_for: 0, timeout: 0 };
  const hours = { flow: "wait_for_file", from: "2024-03-31T01", to: "2024-03-31T03", step: "hour", args };
  const { result } = await runFlow("backfill", hours, resources);
  expect(result.runs.map(({ date, status }) => `${date} ${status}`)).toEqual([
    "2024-03-31T01 succeeded",
    "2024-03-31T03 succeeded",
  ]);
});

test("a bad backfill starts nothing", async () => {
  const { flow, run, ran } = upstream({});
  const range = { flow, from: "2024-06-01", to: "2024-06-02" };
  const ends = await Promise.all(
    [{ to: "2420-06-02" }, { flow: "f/team/none" }].map((bad) => run("backfill", { ...range, ...bad })),
  );
  expect(ends.map(({ error }) => error.message)).toEqual([
    "to: a backfill takes 10,000 days at most",
    "flow: there is no flow f/team/none that this user may see",
  ]);
  expect(ran()).toEqual([]);
});

test("wait_for_flow follows the latest run of its date", async () => {
  const { flow, run, set } = upstream({ "2024-06-02": "missing", "2024-06-03": "broken" });
  await run("backfill", { flow, from: "2024-06-01", to: "2024-06-03" });
  const wait = (args) => run("wait_for_flow", { flow, timeout: 600, ...args });
  const ends = await Promise.all([
    wait({ date: "2024-06-02T05", offset: "-1d" }),
    wait({ date: "2024-06-02" }),
    wait({ date: "2024-06-03", soft_fail: true }),
    wait({ date: "2024-06-04", timeout: 0 }),
    wait({ flow: "f/team/none" }),
  ]);
  expect(ends.map(endOf)).toEqual(["ready", "skipped", "UpstreamFailed", "SensorTimeout", "InputError"]);
  expect([ends[1].skipped, ends[1].result.date]).toEqual([true, "2024-06-02"]);

  const patient = { date: "2024-06-03", wait_for_rerun: true };
  expect((await wait({ ...patient, timeout: 0 })).error.message).toMatch(/^Not ready .* 2024-06-03 failed/);
  const waiting = wait({ ...patient, mode: "deferred", poke_interval: 0.5 });
  set({ "2024-06-01": "broken" });
  await Promise.all([{ date: "20240603" }, { date: "2024-06-01" }, {}].map((args) => run(flow, args)));
  const after = await Promise.all([waiting, wait({ date: "2024-06-01" }), wait({ timeout: 0 })]);
  expect(after.map(endOf)).toEqual(["ready", "UpstreamFailed", "ready"]);
});

test("a scheduled run is for its own zone's date, however late it started", () => {
  const dateOf = (cron, job = {}, flow = "f/team/daily", wanted = "2024-06-17T12") => {
    const schedules = [{ path: "s", schedule: cron, timezone: "Pacific/Auckland" }];
    const started = { schedule_path: "s", started_at: "2024-06-17T12:30:00Z", ...job };
    return dateOfRun(flow, started, { schedules, defaultZone: "Asia/Seoul", timezone: "UTC" }, wanted).date;
  };
  expect(dateOf("0 30 0 * * *")).toBe("2024-06-18");
  expect(dateOf("0 30 23 * * *", { self_wait_time_ms: 3_600_000 })).toBe("2024-06-17");
  expect(dateOf("0 30 0 * * *", { schedule_path: null })).toBe("2024-06-17");
  expect(dateOf("0 30 * * * *")).toBe("2024-06-17T12");
  expect(dateOf("0 30 * * * *", {}, "f/team/daily", "2024-06-18")).toBe("2024-06-18T00");
  expect(dateOf("0 30 0 18 * *")).toBe("2024-06");
  expect(dateOf("0 30 21 * * *", {}, "f/fantail/bike_usage_daily")).toBe("2024-06-16");
  expect(["0 0 6,18 * * *", "0 0 6 * * MON", "0 6 1 * *", "@hourly"].map(stepOf)).toEqual([
    "hour",
    "day",
    "month",
    "hour",
  ]);
});

test("a range holds each of its dates once, in order", () => {
  expect(datesBetween("2024-02", "2024-02", "day")).toHaveLength(29);
  expect(datesBetween("2024-06-17T22", "2024-06-18", "hour")).toHaveLength(26);
  expect(datesBetween("2023-12-31", "2024-02-01", "month")).toEqual(["2023-12", "2024-01", "2024-02"]);
  expect(() => datesBetween("2024-06-02", "2024-06-01", "day")).toThrow("is after to");
  expect(() => datesBetween("2024-06-01T09", "2024-06-02", "day")).toThrow("is an hour");
  const dayAt = (number) => new Date(number * 86_400_000).toISOString().slice(0, 10);
  const isWhole = (first, length) =>
    expect(datesBetween(dayAt(first), dayAt(first + length - 1), "day")).toEqual(
      Array.from({ length }, (_, index) => dayAt(first + index)),
    );
  fc.assert(
    fc.property(fc.nat(40_000), fc.integer({ min: 1, max: 400 }), (a, b) => void isWhole(a, b)),
    { seed: 11 },
  );
});
