import { expect, test } from "vitest";
import { usageRow } from "../../cli/stand-ins/seoul.ts";
import { compactDay } from "../../scripts/lib/platform/calendar.ts";
import { checkSeoul } from "../../scripts/lib/sources/seoul/check.ts";
import { scratchSeoul, seoulDay } from "../sensors/support.ts";
import { onWindmill, run } from "../support/engine.ts";

const service = "tbCycleRentUseDayInfo";

test.each(["reschedule", "poke"])("in %s mode, faults are not yet, and the key is in no output", async (mode) => {
  const { seoul, resources } = await scratchSeoul();
  seoul.publish({ service, date: seoulDay(-1), count: 68_670 });
  const mishaps = ["no data", "server error", "gateway page", "reset"];
  seoul.mishap = () => mishaps.shift();
  const ended = await run("wait_for_seoul_data", { service, mode, poke_interval: 0.1 }, resources);
  expect(ended.result).toMatchObject({ status: "ready", date: seoulDay(-1), value: { total: 68_670 } });
  expect(ended.result.pokes).toBeGreaterThanOrEqual(4);
  expect(ended.logs).toMatch(/Poke 2: Seoul's API answered ERROR-500 .*\/\*\*\*\/json/);
  expect(JSON.stringify(ended)).not.toContain(seoul.resource.api_key);
  expect(new Set(seoul.calls.map(({ filters }) => filters.join()))).toEqual(new Set([compactDay(seoulDay(-1))]));
});

test.each(["Pacific/Kiritimati", "Pacific/Pago_Pago"])("yesterday is Seoul's on a worker in %s", async (TZ) => {
  const { resources } = await scratchSeoul();
  const { result } = await run("wait_for_seoul_data", { service, timeout: 0, soft_fail: true }, resources, {
    env: { TZ },
  });
  expect(result).toMatchObject({ status: "skipped", pokes: 1, date: seoulDay(-1) });
});

test.each([
  ["a wrong key", { api_key: "0123456789abcdef" }, service, /INFO-100.*Check api_key/],
  ["an unknown service", {}, "noSuchService", /ERROR-310/],
])("%s fails at once, even with soft_fail", async (_, change, service, message) => {
  const { seoul } = await scratchSeoul();
  const resources = { "f/fantail/seoul_open_data": { ...seoul.resource, ...change } };
  const { error } = await run("wait_for_seoul_data", { service, soft_fail: true }, resources);
  expect(error).toEqual({ name: "SetupError", message: expect.stringMatching(message) });
  expect(seoul.calls).toHaveLength(1);
});

test("a reply that never ends is cut off, and the timeout names it", async () => {
  const { seoul, resources } = await scratchSeoul();
  seoul.mishap = () => "drip";
  const { error } = await run("wait_for_seoul_data", { service, timeout: 0 }, resources);
  expect(error).toEqual({ name: "SensorTimeout", message: expect.stringContaining("cut off") });
});

test("a spent quota is not asked about again before midnight or the deadline", async () => {
  const { seoul, resources } = await scratchSeoul();
  seoul.mishap = () => "quota";
  const { error } = await run(
    "wait_for_seoul_data",
    { service, poke_interval: 0.1, timeout: onWindmill ? 5 : 2 },
    resources,
  );
  expect(error?.message).toMatch(/2 pokes: .*quota is spent/);
});

test.each([
  ["2020-01-01", "of 2020-01-01"],
  ["2023-1-5", "of 2023-01-05"],
  ["", "that have no day"],
])("rows dated %o are not yet", async (day, seen) => {
  const { seoul, resources } = await scratchSeoul();
  seoul.publish({ service, count: 9, row: (n) => usageRow(n, day) });
  const args = { seoul_open_data: "$res:f/fantail/seoul_open_data", service, date: "20240617" };
  const { result } = await run("poke_seoul_api", args, resources);
  expect(result).toMatchObject({ ready: false, saw: `${service} for 2024-06-17 answers with rows ${seen}` });
});

test("bikeList is sent no date, and works with the key named sample", async () => {
  const { seoul } = await scratchSeoul();
  seoul.publish({ service: "bikeList", count: 2736 });
  const resources = { "f/fantail/seoul_open_data": { ...seoul.resource, api_key: "sample" } };
  const { result } = await run("wait_for_seoul_data", { service: "bikeList" }, resources);
  expect(result).toMatchObject({ status: "ready", value: { total: null } });
  expect(seoul.calls).toEqual([{ service: "bikeList", first: 1, last: 5, filters: [] }]);
});

test("checkSeoul says what is wrong and how to fix it", async () => {
  const { seoul } = await scratchSeoul();
  expect(await checkSeoul({ ...seoul.resource, api_key: ` ${seoul.resource.api_key}\n` })).toBe(
    "Seoul's API accepts the key.",
  );
  await expect(checkSeoul({ ...seoul.resource, api_key: "wrong-key" })).rejects.toThrow(/Check api_key/);
  seoul.mishap = () => "gateway page";
  await expect(checkSeoul(seoul.resource)).rejects.toThrow(/HTTP 502.*Check base_url/);
});
