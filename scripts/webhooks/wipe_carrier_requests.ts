import * as z from "zod";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { wipeRequests } from "../lib/verify/intake/wipe.ts";

export const form = defineForm({
  summary: "Wipe unencrypted carrier requests",
  description: "Deletes the runs of bind_carrier whose request was never encrypted. Every run of that flow starts it.",
  input: { run_id: z.guid().optional().describe("One more run to delete.") },
});

export async function main(run_id?: string): Promise<{ wiped: number } & Report> {
  return runScript(form, { run_id }, async (input) => {
    const wiped = await wipeRequests(input.run_id);
    return report(`Wiped ${counted(wiped, "run")}.`, { wiped });
  });
}
