import { day } from "../lib/platform/fields.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { fillPath } from "../lib/platform/time.ts";
import { runTime } from "../lib/platform/time_defaults.ts";
import { period } from "../lib/sensor/inputs.ts";
import { SEOUL } from "../lib/sources/seoul/dataset.ts";

export const form = defineForm({
  summary: "Step: settle the bike list's day and times",
  description: "Windmill gives a schedule's run no defaults, so the flow's first step does.",
  input: {
    date: day("The day of the station list, as YYYY-MM-DD. Empty means today in Seoul").optional(),
    poke_interval: period("Seconds between the pokes of the sensor that stays in its job").default(30),
    poke_timeout: period("Seconds after which that sensor fails the run").default(120),
    reschedule_interval: period("Seconds between the pokes of the sensor that holds no worker").default(180),
    reschedule_timeout: period("Seconds after which that sensor skips the run").default(540),
  },
});

export async function main(
  date?: string,
  poke_interval: number = 30,
  poke_timeout: number = 120,
  reschedule_interval: number = 180,
  reschedule_timeout: number = 540,
): Promise<Record<string, string | number>> {
  return runScript(
    form,
    { date, poke_interval, poke_timeout, reschedule_interval, reschedule_timeout },
    async (input) => {
      const time = await runTime({ date: input.date, timezone: SEOUL });
      return { ...input, date: time.hour.slice(0, 10), path: fillPath("bikeList/{yyyymmdd}/bikeList.csv", time) };
    },
  );
}
