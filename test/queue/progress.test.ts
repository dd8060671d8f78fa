import { expect, test } from "vitest";
import { onWindmill } from "../support/engine.ts";
import { call } from "../support/engine-windmill.ts";
import { scene, times } from "../support/scene.ts";

test.runIf(onWindmill)("a run's own progress bar follows its records", async () => {
  const { campaign, start } = await scene({ account: { requests_per_second: 4 } });
  times(40, () => campaign.submit("approved", campaign.issued()));
  const { done } = await start("verify_invoices");
  const shown = new Set();
  async function look() {
    const [job] = await call("GET", "jobs/queue/list?script_path_exact=f/fantail/verify_invoices");
    const step = job && (await call("GET", `jobs_u/get/${job.id}`)).flow_status.modules[1];
    // Windmill's page draws a step's `progress` only if it is no loop.
    if (step?.progress && !step.iterator) shown.add(step.progress);
    return shown.size;
  }
  await expect.poll(look, { timeout: 60_000, interval: 300 }).toBe(3);
  expect([...shown]).toEqual([...shown].sort((a, b) => a - b));
  expect((await done).result.by_status).toEqual({ approved: 40 });
});
