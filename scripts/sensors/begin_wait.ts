import { SetupError } from "../lib/platform/errors.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { keepWait, runDay, sharedClock } from "../lib/platform/windmill.ts";
import { sensorInputs } from "../lib/sensor/inputs.ts";
import { type Pause, pauseOf } from "../lib/sensor/pause.ts";
import { beginWait } from "../lib/sensor/rules.ts";

export const form = defineForm({
  summary: "Sensor step: set the deadline",
  description: "The first step of every sensor's flow. It checks the inputs, and fixes the deadline and the run's day.",
  input: sensorInputs,
});

export async function main(
  mode: "reschedule" | "poke" = "reschedule",
  poke_interval: number = 60,
  timeout: number = 604800,
  soft_fail: boolean = false,
  exponential_backoff: boolean = false,
  max_wait?: number,
): Promise<Pause & { date: string }> {
  return runScript(form, { mode, poke_interval, timeout, soft_fail, exponential_backoff, max_wait }, async (rules) => {
    const flow = process.env.WM_FLOW_PATH;
    if (!flow) throw new SetupError("This script is a step of a sensor's flow, and cannot run alone");
    const [day, now] = await Promise.all([runDay(), sharedClock()]);
    const wait = { ...beginWait(rules, now()), day, flow };
    await keepWait(wait);
    return { date: day, ...pauseOf(wait) };
  });
}
