// Needs FANTAIL_TEST_WINDMILL with 4 workers, and two shell commands for that server, each of which returns once
// what it ended is running again: FANTAIL_TEST_KILL_WORKER and FANTAIL_TEST_RESTART_SERVER.
import { exec } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { scratchSeoul } from "../sensors/support.ts";
import { onWindmill, run, start } from "../support/engine.ts";
import { call } from "../support/engine-windmill.ts";
import { until } from "../support/scene.ts";
import { Dice, isLong, LIMIT_MS, seed } from "./seed.ts";
import { ALL, FLOWS, startTrial } from "./trial.ts";

const COMMANDS = [process.env.FANTAIL_TEST_KILL_WORKER, process.env.FANTAIL_TEST_RESTART_SERVER];
const canBreak = onWindmill && COMMANDS.every(Boolean);
const RECORDS = isLong ? 10_000 : 1000;
const FLOW_SECONDS = 40;
/** Outlasts both faults, and the minute after which Windmill restarts a dead worker's job. */
const WAIT_SECONDS = 180;

test.skipIf(!canBreak)(
  `nothing is lost when a worker is killed and the server restarts in the middle of a flow (seed ${seed})`,
  { timeout: Math.max(LIMIT_MS, 400_000) },
  async () => {
    const trial = await startTrial("windmill", RECORDS);
    const { dice, ministry } = trial;
    await trial.store();
    ministry.resource.requests_per_second = RECORDS / FLOW_SECONDS;
    const began = new Date().toISOString();
    expect(await run("validate_carriers", { limit: 1 }, trial.resources)).toMatchObject({ ok: true });

    // Four batches at once, so that whichever worker dies has one.
    const args = { ...ALL, parallelism: 4, batch_size: RECORDS / 8 };
    const id = await call("POST", "jobs/run/f/f/fantail/verify_invoices", args);
    const hasEnded = async () => (await call("GET", `jobs_u/completed/get_result_maybe/${id}`)).completed;
    for (const command of dice.shuffled(COMMANDS)) {
      const calls = ministry.calls.length + dice.between(RECORDS / 20, RECORDS / 10);
      while (ministry.calls.length < calls && !(await hasEnded())) await setTimeout(100);
      expect(await hasEnded(), "the flow ended before the fault").toBe(false);
      await promisify(exec)(command);
    }
    while (!(await hasEnded())) await setTimeout(500);
    const { success, result } = await call("GET", `jobs_u/completed/get/${id}?no_logs=true`);
    expect.soft(success, JSON.stringify(result)).toBe(true);

    ministry.resource.requests_per_second = 100_000;
    await trial.passTime(120);
    for (const flow of FLOWS) expect(await run(flow, ALL, trial.resources)).toMatchObject({ ok: true });
    for (const job of await call("GET", `jobs/completed/list?created_after=${began}&per_page=1000`)) {
      const parts = ["get_args", "get_logs", "completed/get_result"].map((part) =>
        call("GET", `jobs_u/${part}/${job.id}`),
      );
      trial.outputs.push(JSON.stringify(await Promise.all(parts)));
    }
    expect(trial.outputs.join(), "a sign that the killed worker had a job").toMatch(/restarted|zombie/i);
    await trial.expectNothingLost();
  },
);

test.skipIf(!canBreak)(
  `sensors keep their first deadline when a worker is killed and the server restarts (seed ${seed})`,
  { timeout: 400_000 },
  async () => {
    const { seoul, resources } = await scratchSeoul();
    const args = { poke_interval: 2, timeout: WAIT_SECONDS };
    // Slow pokes, so that whichever worker dies is in the middle of one.
    seoul.delayMs = 3000;
    const days = ["2024-06-01", "2024-06-02", "2024-06-03", "2024-06-04"];
    const service = "tbCycleRentUseDayInfo";
    const sensors = [];
    for (const date of days) {
      for (const soft_fail of [true, false]) {
        sensors.push(await start("wait_for_seoul_data", { ...args, service, date, soft_fail }, resources));
      }
    }
    for (const command of new Dice("waits").shuffled(COMMANDS)) {
      const calls = seoul.calls.length + sensors.length;
      await until(() => seoul.calls.length >= calls);
      await promisify(exec)(command);
    }
    seoul.delayMs = 0;
    seoul.publish({ service, date: days[0], count: 9 });
    const ended = await Promise.all(sensors.map(({ done }) => done));

    const outcomes = ended.map(({ error, result }) => error?.name ?? result.status);
    expect(outcomes).toEqual(["ready", "ready", ...days.slice(1).flatMap(() => ["skipped", "SensorTimeout"])]);
    expect(ended.map(({ logs }) => logs).join(), "a sign that the killed worker had a job").toMatch(
      /restarted|zombie/i,
    );
    for (const { result } of ended.filter(({ skipped }) => skipped)) {
      expect(result.waited).toBeGreaterThanOrEqual(WAIT_SECONDS);
      expect(result.waited).toBeLessThan(WAIT_SECONDS + 10);
    }
  },
);
