// Runs a check written in TypeScript: once, or in poke mode again and again until the wait is over.
import { setTimeout } from "node:timers/promises";
import { messageOf, OutageError } from "../platform/errors.ts";
import { log, mask } from "../platform/secrets.ts";
import { type KeptWait, keepWait, keptWait, runDay, sharedClock } from "../platform/windmill.ts";
import { afterPoke, type Poke, pokeLimit, pokeLine, type Wait } from "./rules.ts";

export interface Circumstances {
  /** The day in Seoul for which the run was scheduled. */
  day: string;
  /** The seconds that this poke may take. */
  limit: number;
  /** The time, on a clock that all workers share. */
  now(): number;
  /** The wait so far. A poke that is run alone has none. */
  wait?: Wait;
}

export type Check = (circumstances: Circumstances) => Promise<Poke>;

/** A look that costs next to nothing. In poke mode, it ends the pause as soon as it says true. */
export type Glance = (circumstances: Circumstances) => boolean;

const GLANCE_EVERY_MS = 50;
/** A glance at a large or distant folder takes at most this share of the pause. */
const GLANCE_SHARE = 0.1;

export async function runPoke(check: Check, glance?: Glance): Promise<Poke> {
  const [kept, now] = await Promise.all([keptWait(), sharedClock()]);
  if (!kept) return attempt(check, { day: await runDay(), limit: Infinity, now });

  const circumstances = (wait: KeptWait): Circumstances => ({
    day: wait.day,
    limit: pokeLimit(wait, now()),
    now,
    wait,
  });
  for (let wait = kept; ; ) {
    const poke = await attempt(check, circumstances(wait));
    const next = { ...wait, ...afterPoke(wait, poke, now(), Math.random()) };
    // The step after this one judges the last poke of this job, as it does any script's.
    if (wait.rules.mode === "reschedule" || next.status !== "waiting") return poke;
    wait = next;
    log(pokeLine(wait, now()));
    // The deadline is kept already. If the server is away, only the count of pokes suffers.
    await keepWait(wait).catch(passingFault);
    await pause(wait.next_poke_at, now, () => glance?.(circumstances(next)) ?? false);
  }
}

async function attempt(check: Check, circumstances: Circumstances): Promise<Poke> {
  try {
    return await check(circumstances);
  } catch (error) {
    return passingFault(error);
  }
}

/** An outage is "not yet". Any other error is thrown on. */
export function passingFault(error: unknown): Poke {
  if (error instanceof OutageError) return { ready: false, fault: true, saw: mask(messageOf(error)) };
  throw error;
}

async function pause(until: number, now: () => number, hasChanged: () => boolean): Promise<void> {
  while (now() < until) {
    const began = now();
    if (hasChanged()) return;
    await setTimeout(Math.min(until - now(), Math.max(GLANCE_EVERY_MS, (now() - began) / GLANCE_SHARE)));
  }
}
