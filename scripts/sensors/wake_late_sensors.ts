import * as z from "zod";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { verbatim } from "../lib/platform/verbatim.ts";
import { endPauses } from "../lib/sensor/pause.ts";

export const form = defineForm({
  summary: "Step: wake the sensors that were in the middle of a poke",
  description: "wake_sensors queues this for a few seconds after itself. There is no need to run it by hand.",
  input: {
    names: verbatim(z.array(z.string()).describe("What the sensors wait for")),
    except: z.array(z.string()).describe("The ids of the sensors that are awake already"),
  },
});

export async function main(names: string, except: string[]): Promise<{ woken: number }> {
  return runScript(form, { names, except }, async (input) => ({
    woken: (await endPauses(input.names, input.except)).length,
  }));
}
