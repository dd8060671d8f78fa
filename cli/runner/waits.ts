import { setTimeout } from "node:timers/promises";
import type { Retry, Transform } from "../openflow.ts";
import { transformed } from "./expression.ts";
import { identityOf } from "./job.ts";
import type { Args } from "./json.ts";
import { failure, type Outcome } from "./outcome.ts";
import { enqueue, waitInQueue } from "./queue.ts";
import type { Scope } from "./scope.ts";

/** A timer cannot be set for longer than about 24 days. */
const LONGEST_TIMER_SECONDS = 86_400;

export async function wait(seconds: number, signal?: AbortSignal): Promise<void> {
  for (let left = seconds; left > 0; left -= LONGEST_TIMER_SECONDS) {
    await setTimeout(Math.min(left, LONGEST_TIMER_SECONDS) * 1000, undefined, { signal });
  }
}

/** Windmill queues the step after a sleep at once, for later. Gives false if `parent` is cancelled meanwhile. */
export async function sleep(duration: Transform, names: Args, parent: string): Promise<boolean> {
  const seconds = await transformed(duration, names);
  if (typeof seconds !== "number" || seconds < 0) throw new Error(`sleep must be a number of seconds, not ${seconds}`);
  const id = crypto.randomUUID();
  enqueue({ id, job_kind: "identity", parent_job: parent, args: { previous_result: names.previous_result } });
  return waitInQueue(id, seconds);
}

/** From the start of a step with `suspend`, its flow can be found and resumed. The flow's id stands for the step's. */
export function offerResume({ run, jobId: id, flowPath, input }: Scope): void {
  const flow_status = { modules: [{ job: id }] };
  enqueue({
    id,
    job_kind: "flownode",
    script_path: `${flowPath}/${id}`,
    args: input,
    flow_status,
    email: identityOf(run).email,
  });
}

/** A program is killed. A TypeScript script shares this process, so it is only left behind. */
export async function withTimeout(seconds: number, work: (signal: AbortSignal) => Promise<Outcome>): Promise<Outcome> {
  const over = new AbortController();
  const cutOff = failure("ExecutionErr", "timeout after exceeding job-specific duration limit");
  const timer = seconds > 0 ? [wait(seconds, over.signal).then(() => cutOff)] : [];
  return Promise.race([work(over.signal), ...timer]).finally(() => over.abort());
}

/** The seconds before the next attempt, or nothing when the attempts are used up. */
export function retryDelay({ constant = {}, exponential = {} }: Retry, retriesSoFar: number): number | undefined {
  const constantAttempts = constant.attempts ?? 0;
  if (retriesSoFar < constantAttempts) return constant.seconds ?? 0;
  if (retriesSoFar - constantAttempts >= (exponential.attempts ?? 0)) return undefined;
  return (exponential.multiplier ?? 1) * (exponential.seconds ?? 0) ** (retriesSoFar + 1);
}
