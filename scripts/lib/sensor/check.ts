// What a source gives the waiting loop, and what the loop gives it.
import { messageOf, OutageError } from "../platform/errors.ts";
import { mask } from "../platform/secrets.ts";
import { asFineAs, type RunTime, settleTime, type TimeInputs } from "../platform/time.ts";
import type { Poke, Wait } from "./rules.ts";
import type { KeptWait } from "./state.ts";

/**
 * The shared poller runs these for many sensors at once in one process. So they keep no state between calls, close
 * what they open, and learn about the sensor from their parameters, never from the job's environment.
 */
export interface Source<Input> {
  /** One poke. An OutageError is "not yet", and any other error fails the sensor. */
  check(input: Input, circumstances: Circumstances): Promise<Poke>;
  /**
   * A look that costs next to nothing, and says whether a poke would see something new. Poke mode takes one many times
   * a second, and the poller takes it in place of `check`.
   */
  glance?(input: Input, circumstances: Circumstances): boolean | Promise<boolean>;
  /** For a source with a zone or a usual offset of its own. */
  time?(given: TimeInputs, input: Input): TimeInputs;
}

export interface Circumstances {
  /** The run's time, after the offset. */
  time: RunTime;
  /** The seconds that this poke may take. */
  limit: number;
  /** The time, on a clock that all workers share. */
  now(): number;
  /** The poke's arguments as they were sent, with `$res:` references not yet resolved. */
  sent(): Promise<Record<string, unknown>>;
  /** The wait so far. A poke that is run alone has none. */
  wait?: Wait;
}

/** A poke script may take the time inputs itself, so that it can also run alone. */
export function timeFor<Input extends object>(source: Source<Input>, input: Input, kept: KeptWait["time"]): RunTime {
  const { date = kept.inputs.date, timezone = kept.inputs.timezone, offset = kept.inputs.offset }: TimeInputs = input;
  const given = { date, timezone, offset };
  return asFineAs(input, settleTime(source.time?.(given, input) ?? given, kept.defaults));
}

export async function attempt<Input>(source: Source<Input>, input: Input, circumstances: Circumstances): Promise<Poke> {
  const poke = await Promise.resolve()
    .then(() => source.check(input, circumstances))
    .catch(notYet);
  return { ...poke, about: { date: circumstances.time.date, ...poke.about } };
}

/** An outage is "not yet". Any other error is thrown on. */
export function notYet(error: unknown): Poke {
  if (error instanceof OutageError) return { ready: false, fault: true, saw: mask(messageOf(error)) };
  throw error;
}
