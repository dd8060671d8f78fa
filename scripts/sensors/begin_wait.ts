import { SetupError } from "../lib/platform/errors.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { settleTime } from "../lib/platform/time.ts";
import { timeDefaults } from "../lib/platform/time_defaults.ts";
import { sharedClock } from "../lib/platform/windmill.ts";
import { sensorInputs } from "../lib/sensor/inputs.ts";
import { type Pause, pauseOf } from "../lib/sensor/pause.ts";
import { beginWait } from "../lib/sensor/rules.ts";
import { keepWait } from "../lib/sensor/state.ts";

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
  date?: string,
  timezone?: string,
  offset?: string,
): Promise<Pause & { date: string }> {
  return runScript(
    form,
    { mode, poke_interval, timeout, soft_fail, exponential_backoff, max_wait, date, timezone, offset },
    async ({ date, timezone, offset, ...rules }) => {
      const flow = process.env.WM_FLOW_PATH;
      if (!flow) throw new SetupError("This script is a step of a sensor's flow, and cannot run alone");
      const [defaults, now] = await Promise.all([timeDefaults(), sharedClock()]);
      const wait = { ...beginWait(rules, now()), time: { inputs: { date, timezone, offset }, defaults }, flow };
      const time = settleTime(wait.time.inputs, defaults);
      await keepWait(wait);
      return { date: time.date, ...pauseOf(wait) };
    },
  );
}
