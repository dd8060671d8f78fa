// Ctrl-C. As when Windmill cancels a job, a script that listens for SIGINT gets time to put things in order.
import { setTimeout } from "node:timers/promises";
import { asJob, currentJob, type Job } from "./job.ts";

const GRACE_MS = 30_000;
/** A terminal signals both the command and Bun, and the command passes its own on, so one Ctrl-C comes twice. */
const SAME_PRESS_MS = 1000;

const running = new Map<Job, Promise<unknown>>();
const listening = new WeakSet<Job>();
let interruptedAt: number | undefined;

export async function interruptible<Result>(job: Job, work: () => Result): Promise<Result> {
  const done = (async () => asJob(job, work))();
  running.set(job, done);
  return done.finally(() => running.delete(job));
}

/** Never ends after a Ctrl-C, so that nothing more starts. */
export async function unlessInterrupted(): Promise<void> {
  if (interruptedAt !== undefined) await new Promise(() => {});
}

export function endOnInterrupt(lastly: () => void): void {
  process.on("SIGINT", async () => {
    if (interruptedAt === undefined) {
      interruptedAt = performance.now();
      const tidying = [...running].filter(([job]) => listening.has(job)).map(([, done]) => done);
      if (tidying.length > 0) console.error("Stopping. Press Ctrl-C again to stop at once.");
      await Promise.race([Promise.allSettled(tidying), setTimeout(GRACE_MS)]);
    } else if (performance.now() - interruptedAt < SAME_PRESS_MS) return;
    lastly();
    process.removeAllListeners("SIGINT");
    process.kill(process.pid, "SIGINT");
  });
  process.on("newListener", (event) => {
    const job = currentJob();
    if (event === "SIGINT" && job) listening.add(job);
  });
}
