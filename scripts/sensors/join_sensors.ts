import * as z from "zod";
import { revived } from "../lib/platform/errors.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { type Report, report } from "../lib/platform/report.ts";

const outcome = z.looseObject({
  status: z.enum(["ready", "skipped"]).optional(),
  summary: z.string().optional(),
  error: z.object({ name: z.string(), message: z.string() }).optional(),
});

export const form = defineForm({
  summary: "Step: join sensors that waited side by side",
  description: "Fails if any of them failed, is skipped if any was skipped, and is ready only if all are.",
  input: { sensors: z.array(outcome).min(1).describe("The results of the branches, each of which ends in a sensor") },
});

export async function main(sensors: object[]): Promise<{ status: "ready" | "skipped" } & Report> {
  return runScript(form, { sensors }, (input) => {
    const error = input.sensors.find((sensor) => sensor.error)?.error;
    if (error) throw revived(error);
    const unready = input.sensors.find(({ status }) => status !== "ready");
    if (unready) return report(unready.summary ?? "Skipped.", { status: "skipped" as const });
    return report("Every sensor is ready.", { status: "ready" as const });
  });
}
