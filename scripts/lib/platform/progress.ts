import { log } from "./secrets.ts";

const REPORT_EVERY_MS = 2000;

/** Returns a function that reports how far a job has come: a log line and Windmill's progress bar, throttled. */
export function progress(what: string): (done: number, total: number) => void {
  let reportedAt = performance.now();
  return (done, total) => {
    if (performance.now() - reportedAt < REPORT_EVERY_MS) return;
    reportedAt = performance.now();
    log(`${done} of ${total} ${what}`);
    if (!process.env.WM_TOKEN || total === 0) return;
    // Loaded late, since short jobs never need it. A progress bar is never worth failing a job for.
    import("windmill-client")
      .then(({ setProgress }) => setProgress(Math.min(99, (100 * done) / total)))
      .catch(() => {});
  };
}
