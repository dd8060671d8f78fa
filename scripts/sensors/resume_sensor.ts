import * as z from "zod";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { untilAnswered } from "../lib/platform/windmill.ts";
import { resume } from "../lib/sensor/deferral.ts";

export const form = defineForm({
  summary: "Step: resume a deferred sensor at its deadline",
  description: "The alarm that makes a deferred sensor poke in time, whatever has become of the poller.",
  input: { round: z.guid().describe("The id of the round in which the sensor is suspended") },
});

export async function main(round: string): Promise<{ resumed: boolean }> {
  return runScript(form, { round }, async (input) => ({ resumed: await untilAnswered(() => resume(input.round)) }));
}
