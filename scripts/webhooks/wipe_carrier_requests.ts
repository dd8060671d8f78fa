import * as z from "zod";
import { SetupError } from "../lib/platform/errors.ts";
import { flag } from "../lib/platform/fields.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { isAdmin, wipeAll, wipeRun } from "../lib/verify/people/run_history.ts";

export const form = defineForm({
  summary: "Wipe personal data from the run history",
  description: "Deletes the runs that still hold what was typed: submissions, lookups, erasures and reviews.",
  input: {
    run_id: z.guid().optional().describe("Delete only this run."),
    after_run_id: z.guid().optional().describe("With run_id: wait until this outer run has ended."),
    if_admin: flag("Do nothing, and do not fail, when started by someone who is no workspace admin."),
  },
});

export async function main(
  run_id?: string,
  after_run_id?: string,
  if_admin: boolean = false,
): Promise<{ wiped: number; swept: boolean } & Report> {
  return runScript(form, { run_id, after_run_id, if_admin }, async (input) => {
    if (!(await isAdmin())) {
      if (!input.if_admin) throw new SetupError("Only a workspace admin can delete runs.");
      return report("Left to the scheduled wipe: only an admin can delete runs.", { wiped: 0, swept: false });
    }
    const wiped = await (input.run_id ? wipeRun(input.run_id, input.after_run_id) : wipeAll());
    // The next wipe starts from the last one that swept the whole history.
    return report(`Wiped ${counted(wiped, "run")}.`, { wiped, swept: !input.run_id });
  });
}
