import * as z from "zod";
import { flag, seconds } from "../platform/fields.ts";
import { timeInputs } from "../platform/time.ts";

const YEAR = 365 * 86_400;

export function period(help: string): z.ZodNumber {
  return seconds(help).max(YEAR, "must be a year at most, in seconds");
}

/** What every sensor takes. The words mean what they mean in Airflow. */
export const sensorInputs = {
  mode: z
    .enum(["reschedule", "deferred", "poke"])
    .default("reschedule")
    .describe(
      "reschedule holds no worker between pokes. deferred leaves the looking to a shared poller, and costs least. poke stays in its job, for intervals of seconds",
    ),
  poke_interval: period("Seconds from the end of one poke to the next").default(60),
  timeout: period("Seconds after which to give up. 604800 is a week, and 0 pokes once").default(604_800),
  soft_fail: flag("On running out of time, skip instead of failing"),
  exponential_backoff: flag("Double the wait after each poke"),
  max_wait: period("With back-off, the longest wait between pokes, in seconds").optional(),
  late_after: period("Seconds after which to raise one alert, and go on waiting").optional(),
  ...timeInputs,
};

/** What the sensor of a user's own script takes besides. */
export const ownScriptInputs = {
  poke_timeout: period("Seconds after which a poke is cut off. Empty means 10 minutes, or a minute past the deadline")
    .min(1)
    .optional(),
  retry_on_error: z
    .enum(["network", "true", "false"])
    .default("network")
    .describe("Which errors of the script count as not yet: those of the network, all (true) or none (false)"),
};

export const beginInputs = { ...sensorInputs, ...ownScriptInputs, own_script: flag("The poke is a user's own script") };
