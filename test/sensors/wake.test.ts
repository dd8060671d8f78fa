import { expect, onTestFinished, test, vi } from "vitest";
import { onWindmill, post, run, start } from "../support/engine.ts";
import { PATIENTLY, scratchRoot, scratchSeoul } from "./support.ts";

/** Wakes until a sensor was pausing to hear it. */
async function wakeOnce(name: string, resources: object) {
  await vi.waitFor(
    async () => expect((await run("wake_sensors", { name }, resources)).result.woken).toBe(1),
    PATIENTLY,
  );
}

async function startAsleep(name: string, args: object, resources: object) {
  const sensor = await start(name, { ...args, poke_interval: 3600 }, resources);
  onTestFinished(() => sensor.kill());
  return sensor;
}

test.each([
  ["its path", "wake/exact.csv", "./wake/exact.csv"],
  ["its full path", "wake/full.csv", "ROOT/wake/full.csv"],
  ["a file in its folder", "wake/folder", "wake/folder/deep/a.csv"],
  ["a file that its glob may match", "wake/glob/*/*.csv", "wake/glob/deep/a.csv"],
])("a file sensor is woken by %s, and an early wake does no harm", async (_, path, named) => {
  const { root, put, resources } = scratchRoot();
  const file = named.replace("ROOT", root);
  const { done } = await startAsleep("wait_for_file", { path, stable_for: 0 }, resources);
  await wakeOnce(file, resources);
  expect((await run("wake_sensors", { name: "wake/other.csv" }, resources)).result.woken).toBe(0);
  await wakeOnce(file, resources);
  put(named.replace("ROOT", ""));
  const waking = setInterval(() => run("wake_sensors", { name: file }, resources), 1500);
  const { result } = await done.finally(() => clearInterval(waking));
  expect(result.status).toBe("ready");
  expect(result.pokes).toBeGreaterThanOrEqual(3);
});

test("a Seoul sensor is woken by its service and day, over HTTP", async () => {
  const { seoul, resources } = await scratchSeoul();
  // The data is published while the first reply is still on its way.
  seoul.delayMs = 200;
  const { done } = await startAsleep(
    "wait_for_seoul_data",
    { service: "tbCycleRentUseDayInfo", date: "2024-02-29" },
    resources,
  );
  await vi.waitFor(() => expect(seoul.calls).toHaveLength(1), PATIENTLY);
  seoul.publish({ service: "tbCycleRentUseDayInfo", date: "2024-02-29", count: 9 });
  const wake = () =>
    post("wake_sensors", { name: "tbCycleRentUseDayInfo/20240229" }, resources, { route: "fantail/wake" });
  await vi.waitFor(async () => expect((await wake()).status === 200 && seoul.calls.length).toBe(2), PATIENTLY);
  expect((await done).result).toMatchObject({ status: "ready", pokes: 2 });
});

// A local wake ends with its process, and so takes no second look.
test.runIf(onWindmill)("a wake that comes in the middle of a poke is not lost", async () => {
  const { seoul, resources } = await scratchSeoul();
  seoul.delayMs = 1200;
  seoul.mishap = () => (seoul.calls.length === 1 ? "no data" : undefined);
  seoul.publish({ service: "bikeList", count: 9 });
  const { done } = await startAsleep("wait_for_seoul_data", { service: "bikeList" }, resources);
  await vi.waitFor(() => expect(seoul.calls).toHaveLength(1), PATIENTLY);
  expect((await run("wake_sensors", { name: "bikeList" }, resources)).result.woken).toBe(0);
  expect((await done).result).toMatchObject({ status: "ready", pokes: 2 });
});

test("the second look wakes a sensor that the first missed", async () => {
  const { put, resources } = scratchRoot();
  const { done } = await startAsleep("wait_for_file", { path: "wake/late.csv", stable_for: 0 }, resources);
  const look = () => run("wake_late_sensors", { names: '["wake/late.csv"]', except: [] }, resources);
  await vi.waitFor(async () => expect((await look()).result.woken).toBe(1), PATIENTLY);
  put("wake/late.csv");
  const looking = setInterval(look, 1500);
  expect((await done.finally(() => clearInterval(looking))).result.status).toBe("ready");
});
