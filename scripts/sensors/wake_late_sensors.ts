import * as z from "zod";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { endPauses } from "../lib/sensor/pause.ts";
import { namesFor, wakeName } from "../lib/sensor/wake.ts";

export const form = defineForm({
  summary: "Sensor step: wake those that were in the middle of a poke",
  description: "wake_sensors queues this for a few seconds after itself. There is no need to run it by hand.",
  input: { name: wakeName, except: z.array(z.string()).describe("The ids of the sensors that are awake already") },
});

export async function main(name: string, except: string[]): Promise<{ woken: number }> {
  return runScript(form, { name, except }, async (input) => ({
    woken: (await endPauses(namesFor(input.name), input.except)).length,
  }));
}
