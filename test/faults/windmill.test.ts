// Needs FANTAIL_TEST_WINDMILL with 4 workers, and two shell commands for that server, each of which returns once
// what it ended is running again: FANTAIL_TEST_KILL_WORKER and FANTAIL_TEST_RESTART_SERVER.
import { exec } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { onWindmill, run } from "../support/engine.ts";
import { call } from "../support/engine-windmill.ts";
import { isLong, LIMIT_MS, seed } from "./seed.ts";
import { ALL, FLOWS, startTrial } from "./trial.ts";

const COMMANDS = [process.env.FANTAIL_TEST_KILL_WORKER, process.env.FANTAIL_TEST_RESTART_SERVER];
const RECORDS = isLong ? 10_000 : 1000;
const FLOW_SECONDS = 40;

test.skipIf(!onWindmill || !COMMANDS.every(Boolean))(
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
