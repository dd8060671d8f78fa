import { revived } from "../../platform/errors.ts";
import { refuseUnknownFlow, statusOf } from "../../platform/runs.ts";
import { api, runUrl } from "../../platform/windmill.ts";
import type { Circumstances } from "../../sensor/check.ts";
import type { Poke } from "../../sensor/rules.ts";
import type { KeptWait } from "../../sensor/state.ts";
import { type DatedRun, historyOf, latestRun } from "./history.ts";
import { type Schedule, stepOf } from "./run_date.ts";

export interface FlowQuestion {
  flow: string;
  wait_for_rerun: boolean;
}

export async function checkFlow({ flow, wait_for_rerun }: FlowQuestion, circumstances: Circumstances): Promise<Poke> {
  const date = await wantedDate(circumstances);
  const known = { about: { flow, date }, waits_for: [flow], memo: date };
  // A backfilled hour does not stand for its day.
  const isForDate = (run: DatedRun): boolean =>
    date.startsWith(run.date) || (!run.isGiven && run.date.startsWith(date));
  const history = await historyOf(flow, circumstances.time.timezone);
  const run = await latestRun(history, date, circumstances.now(), isForDate);
  if (!run) {
    if (!wait_for_rerun) await refuseUnknownFlow(flow);
    return { ...known, ready: false, saw: `${flow} has not run for ${date}` };
  }

  const status = statusOf(run);
  const value = { run_id: run.id, url: runUrl(run.id) };
  const words = { running: "is still running", succeeded: "succeeded", skipped: "was skipped", failed: "failed" };
  const poke = {
    ...known,
    ready: status === "succeeded",
    saw: `the run of ${flow} for ${date} ${words[status]}`,
    value,
  };
  if (wait_for_rerun || status === "succeeded" || status === "running") return poke;
  throw revived({
    name: status === "failed" ? "UpstreamFailed" : "UpstreamSkipped",
    message: `${poke.saw}: ${value.url}`,
  });
}

/** A run that is scheduled several times a day waits for its own hour, or an earlier hour's run would do. */
async function wantedDate({ time, wait }: Circumstances): Promise<string> {
  if (typeof wait?.last?.memo === "string") return wait.last.memo;
  // A date in a form of its flow's own is refused here.
  const { hour } = time;
  const kept = (wait as KeptWait | undefined)?.time;
  const path = process.env.WM_SCHEDULE_PATH;
  if (!path || kept?.inputs.date || kept?.defaults.date) return time.date;
  const { schedule } = await api<Schedule>(`schedules/get/${path}`);
  return stepOf(schedule) === "hour" ? hour : time.date;
}
