import { setTimeout } from "node:timers/promises";
import type { Retry, Suspend, Transform } from "../openflow.ts";
import { transformed } from "./expression.ts";
import type { Args } from "./json.ts";

const DEFAULT_SUSPEND_SECONDS = 1800;
/** A timer cannot be set for longer than about 24 days. */
const LONGEST_TIMER_SECONDS = 86_400;

export async function wait(seconds: number): Promise<void> {
  for (let left = seconds; left > 0; left -= LONGEST_TIMER_SECONDS) {
    await setTimeout(Math.min(left, LONGEST_TIMER_SECONDS) * 1000);
  }
}

export async function sleep(duration: Transform, names: Args): Promise<void> {
  const seconds = await transformed(duration, names);
  if (typeof seconds !== "number" || seconds < 0) throw new Error(`sleep must be a number of seconds, not ${seconds}`);
  await wait(seconds);
}

/** Waits out a suspension, and gives what the next step sees as `resume`. */
export async function suspend({ timeout = DEFAULT_SUSPEND_SECONDS }: Suspend): Promise<unknown> {
  await wait(timeout);
  return { error: { name: "SuspendedTimedOut", message: "Timed out waiting to be resumed" } };
}

/** The seconds before the next attempt, or nothing when the attempts are used up. */
export function retryDelay({ constant = {}, exponential = {} }: Retry, retriesSoFar: number): number | undefined {
  const constantAttempts = constant.attempts ?? 0;
  if (retriesSoFar < constantAttempts) return constant.seconds ?? 0;
  if (retriesSoFar - constantAttempts >= (exponential.attempts ?? 0)) return undefined;
  return (exponential.multiplier ?? 1) * (exponential.seconds ?? 0) ** (retriesSoFar + 1);
}
