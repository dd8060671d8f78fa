import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { compactDay } from "../../scripts/lib/platform/calendar.ts";
import { PATIENTLY, pokeLines, scratchRoot, scratchSeoul, seoulDay } from "../sensors/support.ts";
import { onWindmill, run, start } from "../support/engine.ts";

/** Long enough for three pokes. */
const SOON = onWindmill ? 6 : 2;
const QUICK = { poke_interval: 0.2, reschedule_interval: 0.2 };

test("a download of bikeList wakes bike_list_daily, which counts it", async () => {
  const { seoul, resources } = await scratchSeoul();
  seoul.publish({ service: "bikeList", count: 2736 });
  const { done, kill, logged } = await start("bike_list_daily", {}, resources);
  onTestFinished(kill);
  const path = `bikeList/${compactDay(seoulDay())}/bikeList.csv`;
  await vi.waitFor(
    async () => expect((await run("wake_sensors", { name: path }, resources)).result.woken).toBe(1),
    PATIENTLY,
  );
  await logged("Poke 2:");
  expect((await run("download_seoul_data", { service: "bikeList" }, resources)).result).toMatchObject({
    path,
    rows: 2736,
  });
  const { result, logs } = await done;
  expect(result).toMatchObject({ status: "ready", date: seoulDay(), lines: 2737, rows: 2736 });
  expect(logs).toContain("Next poke in 30 s");
  expect(logs).toContain("Next poke in 3 min");
});

test("bike_list_daily fails with SensorTimeout when one sensor fails and the other skips", async () => {
  const args = { ...QUICK, date: "2024-06-01", poke_timeout: SOON, reschedule_timeout: SOON };
  const { error, logs } = await run("bike_list_daily", args, scratchRoot().resources);
  expect(error?.name).toBe("SensorTimeout");
  expect(pokeLines(logs).filter((line) => line.startsWith("Poke 3:"))).toHaveLength(2);
});

test("bike_list_daily is skipped, and counts nothing, when one sensor skips and the other is ready", async () => {
  const { put, resources } = scratchRoot();
  const { done, logged } = await start(
    "bike_list_daily",
    { ...QUICK, date: "20240602", reschedule_timeout: SOON },
    resources,
  );
  await logged("Out of time, so skipped");
  put("bikeList/20240602/bikeList.csv");
  const { ok, skipped, result } = await done;
  expect([ok, skipped, result.status, result.rows]).toEqual([true, true, "skipped", undefined]);
});

test("bike_usage_daily is ready once yesterday's data is there", async () => {
  const { seoul, resources } = await scratchSeoul();
  seoul.publish({ service: "tbCycleRentUseDayInfo", date: seoulDay(-1), count: 9 });
  seoul.mishap = () => (seoul.calls.length < 3 ? "no data" : undefined);
  const { result } = await run("bike_usage_daily", { poke_interval: 0.1 }, resources);
  expect(result).toMatchObject({ status: "ready", pokes: 3, date: seoulDay(-1) });
});

test.each([
  [false, { ok: false, error: { name: "SensorTimeout" } }],
  [true, { ok: true, skipped: true, result: { status: "skipped" } }],
])("bike_usage_daily runs out of time with soft_fail %s", async (soft_fail, ending) => {
  const { seoul, resources } = await scratchSeoul();
  expect(await run("bike_usage_daily", { poke_interval: 0.2, timeout: SOON, soft_fail }, resources)).toMatchObject(
    ending,
  );
  expect(seoul.calls.length).toBeGreaterThanOrEqual(3);
});

test("bike_usage_daily pokes every 10 minutes, and a late day does not hold up the next", async () => {
  const { seoul, resources } = await scratchSeoul();
  const late = await start("bike_usage_daily", { date: "2024-06-03" }, resources);
  onTestFinished(late.kill);
  await vi.waitFor(() => expect(seoul.calls).toHaveLength(1), PATIENTLY);
  const publish = (date: string) => seoul.publish({ service: "tbCycleRentUseDayInfo", date, count: 9 });
  publish("2024-06-04");
  expect((await run("bike_usage_daily", { date: "2024-06-04" }, resources)).result.status).toBe("ready");
  publish("2024-06-03");
  await run("wake_sensors", { name: "tbCycleRentUseDayInfo/2024-06-03" }, resources);
  expect((await late.done).logs).toContain("Next poke in 10 min");
});

test.each([
  ["bike_list_daily", "0 0 6 * * *"],
  ["bike_usage_daily", "0 10 1 * * *"],
])("%s is scheduled in Seoul time, and its runs may overlap", (name, schedule) => {
  const file = new URL(`../../flows/schedules/${name}.schedule.yaml`, import.meta.url);
  expect(parse(readFileSync(file, "utf8"))).toMatchObject({ schedule, timezone: "Asia/Seoul", no_flow_overlap: false });
});
