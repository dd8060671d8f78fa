import * as z from "zod";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { alertFailedRun } from "../lib/platform/run_alerts.ts";

export const form = defineForm({
  summary: "Step: Alert that a run failed",
  description:
    "A flow's failure handler. It posts to alert_url, once a day at most, and hands the failure on unchanged.",
  input: { failure: z.string().describe("The failed step's result, as JSON.") },
});

export async function main(failure: string): Promise<unknown> {
  return runScript(form, { failure }, async (input) => {
    const result = JSON.parse(input.failure);
    await alertFailedRun(result?.error?.message ?? "see its log.");
    return result;
  });
}
