import * as z from "zod";
import { InputError } from "../lib/platform/errors.ts";
import { count, flag } from "../lib/platform/fields.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { readInput } from "../lib/platform/input.ts";
import { flowField, refuseUnknownFlow } from "../lib/platform/runs.ts";
import { timeInputs } from "../lib/platform/time.ts";
import { defaultZone } from "../lib/platform/time_defaults.ts";
import { jsonObject, verbatim } from "../lib/platform/verbatim.ts";
import { sharedClock } from "../lib/platform/windmill.ts";
import { keepBackfill } from "../lib/sources/flows/backfill.ts";
import { datesBetween, isSkippedByClocks } from "../lib/sources/flows/range.ts";

export const form = defineForm({
  summary: "Step: plan a backfill",
  description: "Checks the flow and the range of dates, before anything starts.",
  input: {
    flow: verbatim(flowField("The flow to run for each date, such as f/team/daily_sales")),
    from: timeInputs.date.unwrap().describe("The first date, such as 2024-06-01, 2024-06-01T09 or 2024-06"),
    to: timeInputs.date.unwrap().describe("The last date, which is run too"),
    step: z.enum(["day", "hour", "month"]).default("day").describe("What each run's date stands for"),
    args: verbatim(jsonObject("The flow's other inputs, the same for every date")),
    parallelism: count("How many dates run at once", 100).default(4),
    rerun: flag("Also run the dates that have already succeeded with these args"),
  },
});

export async function main(
  flow: string,
  from: string,
  to: string,
  step: "day" | "hour" | "month" = "day",
  args?: string,
  parallelism: number = 4,
  rerun: boolean = false,
): Promise<{ dates: number }> {
  return runScript(form, { flow, from, to, step, args, parallelism, rerun }, async (plan) => {
    const dates = datesBetween(plan.from, plan.to, plan.step);
    if (plan.args.date) throw new InputError("args", "cannot hold a date, since each run is given its own");
    await refuseUnknownFlow(plan.flow);
    const timezone =
      readInput(z.object({ timezone: timeInputs.timezone }), plan.args).timezone ?? (await defaultZone());
    const omitted = dates.filter((date) => isSkippedByClocks(date, timezone));
    const now = await sharedClock();
    await keepBackfill({ ...plan, timezone, omitted, statuses: [], joined: {}, changed_at: now() });
    return { dates: dates.length - omitted.length };
  });
}
