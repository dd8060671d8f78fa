import { defineForm, runScript } from "../lib/platform/form.ts";
import { sharedClock } from "../lib/platform/windmill.ts";
import { advance, isDone, keepBackfill, keptBackfill, pauseSeconds } from "../lib/sources/flows/backfill.ts";

export const form = defineForm({
  summary: "Step: start a backfill's next dates",
  description: "Notes which runs have ended, and starts the next dates in their place.",
  input: {},
});

export async function main(): Promise<{ done: boolean; ended: number; pause: number }> {
  return runScript(form, {}, async () => {
    const [before, now] = await Promise.all([keptBackfill(), sharedClock()]);
    const backfill = await advance(before, now);
    if (backfill !== before) await keepBackfill(backfill);
    const ended = backfill.statuses.filter((status) => status !== "running").length;
    return { done: isDone(backfill), ended, pause: pauseSeconds(backfill, now()) };
  });
}
