import { log } from "./secrets.ts";
import { api } from "./windmill.ts";

const REPORT_EVERY_MS = 2000;

/** Where a job stands in a loop whose rounds share the bar of the flow `id`. */
export interface Round {
  id?: string;
  round?: number;
  rounds?: number;
}

/** Returns a function that reports how far a job has come: a log line and Windmill's progress bars, throttled. */
export function progress(what: string, { id, round = 0, rounds }: Round = {}): (done: number, total: number) => void {
  let reportedAt = performance.now();
  return (done, total) => {
    if (performance.now() - reportedAt < REPORT_EVERY_MS) return;
    reportedAt = performance.now();
    log(`${done} of ${total} ${what}`);
    const { WM_TOKEN, WM_JOB_ID, WM_FLOW_JOB_ID } = process.env;
    if (!WM_TOKEN || total === 0) return;
    const json = {
      percent: Math.min(99, Math.floor((100 * (round + done / total)) / (rounds ?? 1))),
      flow_job_id: (rounds ? id : WM_FLOW_JOB_ID) || undefined,
    };
    // A progress bar is never worth failing a job for.
    api(`job_metrics/set_progress/${WM_JOB_ID}`, { method: "post", json }).catch(() => {});
  };
}
