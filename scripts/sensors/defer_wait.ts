import { defineForm, runScript } from "../lib/platform/form.ts";
import { sharedClock } from "../lib/platform/windmill.ts";
import { deferralOf, keepPolling, LONGEST_SUSPENSION, runAt } from "../lib/sensor/deferral.ts";
import { ownWait, standingOf } from "../lib/sensor/state.ts";

export const form = defineForm({
  summary: "Step: hand a deferred sensor to the poller",
  description: "Queues the shared poller if it is not queued, and an alarm for the sensor's own next poke.",
  input: {},
});

export async function main(): Promise<{ description: string }> {
  return runScript(form, {}, async () => {
    const [wait, now] = await Promise.all([ownWait(), sharedClock()]);
    const { until = 0, every } = deferralOf(wait) ?? {};
    if (until <= now() + LONGEST_SUSPENSION * 1000) {
      await runAt(until, "f/fantail/sensors/resume_sensor", { round: process.env.WM_FLOW_JOB_ID });
    }
    if (every && wait.watch)
      await keepPolling(wait.watch.script, { flow: wait.flow, run_as: wait.watch.run_as, every }, now());
    // Windmill shows this beside the buttons of a suspended step.
    return { description: `Waits for ${standingOf(wait).waits_for}. Nobody need approve: Resume makes it poke now.` };
  });
}
