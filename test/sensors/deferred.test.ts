import { exec } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import fc from "fast-check";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { readFlow, stepsOf } from "../../cli/openflow.ts";
import { deferralOf, LONGEST_SUSPENSION, roundAfter } from "../../scripts/lib/sensor/deferral.ts";
import { afterPoke, beginWait } from "../../scripts/lib/sensor/rules.ts";
import { onWindmill, run, start } from "../support/engine.ts";
import { call } from "../support/engine-windmill.ts";
import { api } from "../support/windmill.ts";
import { PATIENTLY, scratchRoot, scratchSeoul } from "./support.ts";

async function defer(name, args, resources) {
  const sensor = await start(name, { mode: "deferred", ...args }, resources);
  onTestFinished(sensor.kill);
  return sensor;
}

test("the poller's rounds are an interval apart, and the same for all who ask in between", () => {
  const property = fc.property(
    fc.integer({ min: 1.7e12, max: 2e12 }),
    fc.integer({ min: 10, max: 36_000 }),
    (now, tenths) => {
      const [every, next] = [tenths / 10, roundAfter(now, tenths / 10)];
      expect(next - now).toSatisfy((ahead) => ahead > 0 && ahead <= tenths * 100 + 1);
      expect(roundAfter(next - 2, every)).toBe(next);
      expect(Math.abs(roundAfter(next + 1, every) - next - tenths * 100)).toBeLessThanOrEqual(1);
    },
  );
  fc.assert(property, { seed: 14 });
});

test.each([
  [{}, {}, { until: 1000_000, every: 60 }],
  [{ late_after: 500 }, {}, { until: 500_000, every: 60 }],
  [{ poke_interval: 5000 }, {}, { until: 1000_000 }],
  [{ exponential_backoff: true }, {}, { until: 30_000 }],
  [{ exponential_backoff: true, max_wait: 20 }, {}, { until: 1000_000, every: 20 }],
  [{}, { not_for: 700 }, { until: 700_000 }],
  [{}, { again_in: 2 }, { until: 2000 }],
])("with the rules %j and a poke that says %j, the deferral is %j", (rules, poke, deferral) => {
  const wait = afterPoke(beginWait({ poke_interval: 60, timeout: 1000, ...rules }, 0), { ready: false, ...poke }, 0, 0);
  expect(deferralOf({ ...wait, watch: {} })).toEqual(deferral);
});

test("an alarm is set for every wait that ends within the template's suspension", () => {
  const { suspend } = stepsOf(readFlow("flows/wait_for_file.flow.yaml")).find((step) => step.suspend);
  expect(suspend.timeout).toBe(LONGEST_SUSPENSION);
});

test("the poller looks once an interval, and the sensor pokes only at an outage's ends and when data is there", async () => {
  const { seoul, resources } = await scratchSeoul();
  const asked = { service: "tbCycleRentUseDayInfo", date: "2024-06-17" };
  const { done, logged } = await defer("wait_for_seoul_data", { ...asked, poke_interval: 1 }, resources);
  const calls = (count) => vi.waitUntil(() => seoul.calls.length >= count, PATIENTLY);
  await calls(1);
  const began = Date.now();
  await calls(4);
  expect(Date.now() - began).toBeGreaterThan(1900);
  seoul.mishap = () => "server error";
  // Windmill can take seconds to act on a resume, and the poller looks on meanwhile.
  await logged("Poke 2");
  await calls(seoul.calls.length + 2);
  seoul.mishap = () => undefined;
  seoul.publish({ ...asked, count: 9 });
  const { result, logs } = await done;
  expect(result).toMatchObject({ status: "ready", pokes: 3 });
  expect(logs).toMatch(/Poke 1: .* The poller looks every 1 s\.[\s\S]*Poke 2: .*500/);
  expect(logs).not.toContain(seoul.resource.api_key);
});

test("a deferred sensor pokes at its deadline, and is skipped", async () => {
  const args = { path: "never.csv", poke_interval: 1, timeout: 3, soft_fail: true };
  const { result } = await (await defer("wait_for_file", args, scratchRoot().resources)).done;
  expect(result).toMatchObject({ status: "skipped", pokes: 2 });
  expect(result.waited).toSatisfy((seconds) => seconds >= 3 && seconds < 15);
});

test("a wake resumes it, and nothing is cancelled", async () => {
  const [{ put, resources }, began] = [scratchRoot(), new Date().toISOString()];
  const { done } = await defer(
    "wait_for_file",
    { path: "resumed/a.csv", poke_interval: 30_000, stable_for: 0 },
    resources,
  );
  const wake = async () => (await run("wake_sensors", { name: "resumed/a.csv" }, resources)).result.woken;
  await expect.poll(wake, PATIENTLY).toBe(1);
  put("resumed/a.csv");
  const waking = setInterval(wake, 1500);
  expect((await done.finally(() => clearInterval(waking))).result.status).toBe("ready");
  if (onWindmill)
    expect((await call("GET", `jobs/completed/list?created_after=${began}`)).filter((job) => job.canceled)).toEqual([]);
});

const pollers = () => call("GET", `jobs/queue/list?args=${encodeURIComponent('{"poller":{}}')}&order_desc=false`);
const cancel = ({ id }) => call("POST", `jobs_u/queue/cancel/${id}`, { reason: "killed by a test" });
const suspended = (count) =>
  vi.waitUntil(async () => (await call("GET", "jobs/queue/list?suspended=true")).length === count, PATIENTLY);

test.runIf(onWindmill)(
  "sensors share a poller, which outlives a cancelled round and ends when none waits",
  async () => {
    const { put, resources } = scratchRoot();
    await expect.poll(pollers, PATIENTLY).toEqual([]);
    const names = ["a", "b", "c", "d"];
    const sensors = await Promise.all(
      names.map((path) => defer("wait_for_file", { path, poke_interval: 4, stable_for: 0 }, resources)),
    );
    await suspended(names.length);
    const queued = (await pollers()).filter(({ running }) => !running);
    expect(queued.length).toBeLessThanOrEqual(2);
    await cancel(queued[0]);
    await setTimeout(Date.parse(queued.at(-1).scheduled_for) - Date.now() + 2000);
    for (const name of names) put(name);
    for (const { done } of sensors) expect((await done).result).toMatchObject({ status: "ready", pokes: 2 });
    await expect.poll(pollers, PATIENTLY).toEqual([]);
  },
);

test.runIf(onWindmill)("with the whole poller gone, the poke at the deadline still finds the file", async () => {
  const { put, resources } = scratchRoot();
  const { done } = await defer(
    "wait_for_file",
    { path: "a", poke_interval: 10, timeout: 25, stable_for: 0 },
    resources,
  );
  await suspended(1);
  await vi.waitUntil(async () => (await Promise.all((await pollers()).map(cancel))).length === 0, PATIENTLY);
  put("a");
  const { result } = await done;
  expect(result).toMatchObject({ status: "ready", pokes: 2 });
  expect(result.waited).toSatisfy((seconds) => seconds >= 25 && seconds < 35);
});

test.runIf(onWindmill)("a poller serves one user, and none whose rights have changed since it began", async () => {
  await expect.poll(pollers, PATIENTLY).toEqual([]);
  const args = { path: "a", mode: "deferred", poke_interval: 3 };
  await defer("wait_for_file", args, scratchRoot().resources);
  const email = "engineer@example.com";
  await call("POST", "workspaces/add_user", { email, is_admin: false, operator: false });
  const owner = `u/${(await call("GET", "users/list")).find((user) => user.email === email).username}`;
  await call("POST", "folders/create", { name: "payroll" });
  for (const folder of ["fantail", "payroll"]) await call("POST", `acls/add/folder/${folder}`, { owner, write: false });
  const deferAsUser = async (count) => {
    const expiration = new Date(Date.now() + 3_600_000);
    const token = await call("POST", "/users/tokens/impersonate", { impersonate_email: email, expiration });
    const id = await api({ ...inject("workspace"), token }, "POST", "jobs/run/f/f/fantail/wait_for_file", args);
    onTestFinished(() => cancel({ id }));
    await suspended(count);
  };
  await deferAsUser(2);
  await call("POST", "acls/remove/folder/payroll", { owner });
  await deferAsUser(3);

  const filter = `started_after=${new Date().toISOString()}&args=${encodeURIComponent('{"poller":{}}')}`;
  const rounds = () => call("GET", `jobs/completed/list?${filter}`);
  await vi.waitUntil(async () => (await rounds()).length >= 6, PATIENTLY);
  const jobs = await Promise.all((await rounds()).map(({ id }) => call("GET", `jobs_u/get/${id}`)));
  const served = new Map(jobs.map((job) => [job.args.poller.run_as, job.email === email]));
  expect([...served.values()].sort()).toEqual([false, true, true]);
  expect(jobs.filter(({ result }) => /looked for [^1]/.test(result.saw))).toEqual([]);
});

const RESTART = process.env.FANTAIL_TEST_RESTART_SERVER;

test.runIf(onWindmill && RESTART)("a restart of Windmill loses no deferred sensor, and moves no deadline", async () => {
  const { put, resources } = scratchRoot();
  const args = { poke_interval: 5, stable_for: 0, soft_fail: true };
  const lands = await defer("wait_for_file", { ...args, path: "a" }, resources);
  const never = await defer("wait_for_file", { ...args, path: "b", timeout: 40 }, resources);
  await suspended(2);
  await promisify(exec)(RESTART);
  put("a");
  expect((await lands.done).result.status).toBe("ready");
  expect((await never.done).result.waited).toSatisfy((seconds) => seconds >= 40 && seconds < 52);
});

const KILL_WORKER = process.env.FANTAIL_TEST_KILL_WORKER;

// Needs 4 workers. Each interval has a poller of its own, so whichever worker dies is in the middle of a round.
test.runIf(onWindmill && KILL_WORKER)("a worker that dies in a poller's round loses no sensor", async () => {
  const { seoul, resources } = await scratchSeoul();
  const asked = { service: "tbCycleRentUseDayInfo", date: "2024-06-17" };
  const sensors = await Promise.all(
    [6, 7, 8, 9].map((poke_interval) => defer("wait_for_seoul_data", { ...asked, poke_interval }, resources)),
  );
  await suspended(sensors.length);
  seoul.delayMs = 15_000;
  const running = async () => (await pollers()).filter((job) => job.running);
  await vi.waitUntil(async () => (await running()).length === 4, PATIENTLY);
  const rounds = await running();
  await promisify(exec)(KILL_WORKER);
  seoul.delayMs = 0;
  seoul.publish({ ...asked, count: 9 });
  for (const { done } of sensors) expect((await done).result.status).toBe("ready");
  const logs = await Promise.all(rounds.map(({ id }) => call("GET", `jobs_u/get_logs/${id}`)));
  expect(logs.join(), "a sign that the killed worker had a round").toMatch(/restarted|zombie/i);
});
