import { errorName, messageOf, SetupError } from "../lib/platform/errors.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { type Report, report } from "../lib/platform/report.ts";
import { placeholdersOf, readDate, settleTime } from "../lib/platform/time.ts";
import { timeDefaults } from "../lib/platform/time_defaults.ts";
import { sharedClock } from "../lib/platform/windmill.ts";
import { announceFailure } from "../lib/sensor/announce.ts";
import { beginInputs } from "../lib/sensor/inputs.ts";
import { joinAround } from "../lib/sensor/join.ts";
import { type Pause, pauseOf } from "../lib/sensor/pause.ts";
import { beginWait } from "../lib/sensor/rules.ts";
import { keepWait, standingOf } from "../lib/sensor/state.ts";

export const form = defineForm({
  summary: "Step: set a sensor's deadline",
  description:
    "The first step of every sensor's flow. It checks the inputs, and fixes the deadline and the run's time.",
  input: beginInputs,
});

interface Begun extends Pause, Report {
  date?: string;
  placeholders?: Record<string, string>;
}

export async function main(
  mode: "reschedule" | "deferred" | "poke" = "reschedule",
  poke_interval: number = 60,
  timeout: number = 604800,
  soft_fail: boolean = false,
  exponential_backoff: boolean = false,
  max_wait?: number,
  late_after?: number,
  date?: string,
  timezone?: string,
  offset?: string,
  poke_timeout?: number,
  retry_on_error: "network" | "true" | "false" = "network",
  own_script: boolean = false,
): Promise<Begun> {
  const pace = { mode, poke_interval, timeout, soft_fail, exponential_backoff, max_wait, late_after };
  const args = {
    ...pace,
    date,
    timezone,
    offset,
    poke_timeout,
    retry_on_error: String(retry_on_error ?? ""),
    own_script,
  };
  const { WM_FLOW_PATH: flow, WM_FLOW_JOB_ID: sensor } = process.env;
  if (!flow) throw new SetupError("This script is a step of a sensor's flow, and cannot run alone");

  return runScript(form, args, async ({ date, timezone, offset, ...rules }) => {
    const [defaults, join, now] = await Promise.all([timeDefaults(), joinAround(sensor), sharedClock()]);
    const inputs = { date, timezone, offset };
    const time = settleTime(inputs, defaults);
    const placeholders = readDate(time.date) ? placeholdersOf(time) : undefined;
    const wait = {
      ...beginWait(rules, now()),
      time: { inputs, defaults },
      date: time.date,
      flow,
      join,
    };
    await keepWait(wait);
    const summary = `Waits until ${standingOf(wait).deadline}. The run's tab User States has the latest poke.`;
    return report(summary, { date: wait.date, placeholders, ...pauseOf(wait, now()) });
  }).catch(async (error) => {
    if (errorName(error) !== "OutageError")
      await announceFailure({ name: errorName(error), message: messageOf(error) });
    throw error;
  });
}
