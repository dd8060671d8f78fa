import * as z from "zod";
import { revived } from "../lib/platform/errors.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { sharedClock } from "../lib/platform/windmill.ts";
import { duration } from "../lib/sensor/rules.ts";
import { ownWait } from "../lib/sensor/state.ts";

export const form = defineForm({
  summary: "Sensor step: end the wait",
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
    const [{ status, pokes, started_at, last, error }, now] = await Promise.all([ownWait(), sharedClock()]);
    if (status === "waiting")
      throw new Error(`The wait broke off: ${input.breakdown ?? "see the last round of the step Wait"}`);
    if (status === "failed") throw revived(error as NonNullable<typeof error>);

    const waited = (now() - started_at) / 1000;
    const summary =
      status === "ready"
        ? `Ready after ${duration(waited)} and ${counted(pokes, "poke")}: ${last?.saw}.`
        : `Skipped. ${error?.message}`;
    const value = status === "ready" ? (last?.value ?? null) : null;
    const rows = [{ ...last?.about, status, pokes, waited: duration(waited) }];
    return report(summary, { ...last?.about, status, pokes, waited, value }, [{ title: "The wait", rows }]);
  });
}
