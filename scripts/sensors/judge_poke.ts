import * as z from "zod";
import { flag } from "../lib/platform/fields.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { log } from "../lib/platform/secrets.ts";
import { sharedClock } from "../lib/platform/windmill.ts";
import { judged } from "../lib/sensor/announce.ts";
import { readAnswer } from "../lib/sensor/answer.ts";
import { type Pause, pauseOf } from "../lib/sensor/pause.ts";
import { pokeLine } from "../lib/sensor/rules.ts";
import { keepWait, ownWait } from "../lib/sensor/state.ts";
import { wakeLater } from "../lib/sensor/wake.ts";

const TOLERATED_LATENESS_MS = 2000;

export const form = defineForm({
  summary: "Step: judge a sensor's poke",
  description: "Follows each poke of a sensor's flow. It applies the waiting rules, and says when the next poke comes.",
  input: {
    answer: z.string().describe("What the poke returned or threw, as JSON"),
    by_exit_code: flag("The poke is ready when it exits with 0, and not yet otherwise"),
    retry_exit_code: z.number().int().min(1).max(255).optional().describe("Only this exit code waits; others fail"),
  },
});

export async function main(
  answer: string,
  by_exit_code: boolean = false,
  retry_exit_code?: number,
): Promise<Pause & { line: string }> {
  return runScript(form, { answer, by_exit_code, retry_exit_code }, async (input) => {
    const [before, clock] = await Promise.all([ownWait(), sharedClock()]);
    const now = clock();
    const poke = readAnswer(JSON.parse(input.answer), { ...input, retry_on_error: before.rules.retry_on_error });
    const wait = await judged(before, poke, now);
    const pause = pauseOf(wait, now);
    // A sleep cannot end before the time on this worker's clock, so one that runs ahead needs an alarm.
    if (wait.status === "waiting" && !pause.deferred && Date.now() > wait.next_poke_at + TOLERATED_LATENESS_MS) {
      await wakeLater([pause.sensor], Math.max(wait.next_poke_at - now, TOLERATED_LATENESS_MS) / 1000);
    }
    await keepWait(wait);
    const line = pokeLine(wait, now, pause.deferred?.every);
    log(line);
    return { line, ...pause };
  });
}
