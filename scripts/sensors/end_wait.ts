import * as z from "zod";
import { revived } from "../lib/platform/errors.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { sharedClock } from "../lib/platform/windmill.ts";
import { announceFailure, announceReady } from "../lib/sensor/announce.ts";
import { duration } from "../lib/sensor/rules.ts";
import { ownWait } from "../lib/sensor/state.ts";

export const form = defineForm({
  summary: "Step: end a sensor's wait",
  description: "The last step of every sensor's flow. It reports a ready or skipped wait, and fails a failed one.",
  input: { breakdown: z.string().optional().describe("Windmill's error, if a round of the wait could not run") },
});

interface Sensed {
  status: "ready" | "skipped";
  pokes: number;
  waited: number;
  value: unknown;
}

export async function main(breakdown?: string): Promise<Sensed & Report> {
  return runScript(form, { breakdown }, async (input) => {
    const [wait, now] = await Promise.all([ownWait(), sharedClock()]);
    const { status, pokes, started_at, last, error } = wait;
    if (status === "waiting" || status === "failed") {
      const message = `The wait broke off: ${input.breakdown ?? "see the last round of the step Wait"}`;
      await announceFailure(error ?? { name: "Error", message }, wait);
      throw revived(error ?? { name: "Error", message });
    }
    if (status === "ready") await announceReady(wait);

    const waited = (now() - started_at) / 1000;
    const summary =
      status === "ready"
        ? `Ready after ${duration(waited)} and ${counted(pokes, "poke")}: ${last?.saw}.`
        : `Skipped. ${error?.message}`;
    const value = status === "ready" ? (last?.value ?? null) : null;
    const about = { date: wait.date, ...last?.about };
    const rows = [{ ...about, status, pokes, waited: duration(waited) }];
    return report(summary, { ...about, status, pokes, waited, value }, [{ title: "The wait", rows }]);
  });
}
