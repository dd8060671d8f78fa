import pMap from "p-map";
import { raiseAlert, resolveAlert } from "../lib/platform/alerts.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { runById } from "../lib/platform/runs.ts";
import { datesOf, errorOf, keptBackfill, runIdOf, type Status } from "../lib/sources/flows/backfill.ts";

const WORST_FIRST = ["failed", "skipped", "succeeded", "already_done"] as const;
const MOST_DRAWN = 1000;

export const form = defineForm({
  summary: "Step: report on a backfill",
  description: "Says how each date went, and fails if any did.",
  input: {},
});

type DateRun = { date: string; status: Status; run_id?: string; error?: string };

export async function main(): Promise<{ runs: DateRun[]; wm_failure?: string } & Report> {
  return runScript(form, {}, async () => {
    const backfill = await keptBackfill();
    async function runOf(date: string, index: number): Promise<DateRun> {
      const [status = "failed", run_id] = [backfill.statuses[index], runIdOf(backfill, date)];
      if (status === "already_done") return { date, status };
      return { date, status, run_id, ...(status === "failed" && { error: errorOf(await runById(run_id)) }) };
    }
    const runs = await pMap(datesOf(backfill), runOf, { concurrency: 8 });

    const groups = WORST_FIRST.map((status) => ({ status, rows: runs.filter((run) => run.status === status) }));
    const counts = Object.fromEntries(groups.map(({ status, rows }) => [status, rows.length]));
    const tally = groups.flatMap(({ status, rows }) =>
      rows.length ? `${rows.length} ${status.replace("_", " ")}` : [],
    );
    const summary = `${backfill.flow} for ${counted(runs.length, backfill.step)}: ${tally.join(", ")}.`;
    await (counts.failed ? raiseAlert : resolveAlert)(`backfill of ${backfill.flow}`, `The backfill of ${summary}`);
    const rows = groups.flatMap((group) => group.rows).slice(0, MOST_DRAWN);
    const title = rows.length < runs.length ? `The first ${counted(rows.length, "date")}, failures first` : "Each date";
    return report(summary, { ...counts, runs, ...(counts.failed && { wm_failure: summary }) }, [{ title, rows }]);
  });
}
