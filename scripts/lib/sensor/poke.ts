// Runs a built-in check: once, or in poke mode again and again until the wait is over.
import { setTimeout } from "node:timers/promises";
import type * as z from "zod";
import { type Form, runScript } from "../platform/form.ts";
import { log } from "../platform/secrets.ts";
import { timeDefaults } from "../platform/time_defaults.ts";
import { sharedClock, storedArgs } from "../platform/windmill.ts";
import { attempt, type Circumstances, notYet, type Source, timeFor } from "./check.ts";
import { afterPoke, type Poke, pokeLimit, pokeLine, type Wait } from "./rules.ts";
import { keepWait, keptWait } from "./state.ts";

const GLANCE_EVERY_MS = 50;
/** A glance that is slow takes at most this share of the pause. */
const GLANCE_SHARE = 0.1;

/** The body of a poke script's `main`, in place of `runScript`. */
export function runCheck<Shape extends z.ZodRawShape>(
  form: Form<Shape>,
  args: Record<keyof Shape, unknown>,
  source: Source<z.output<z.ZodObject<Shape>>>,
): Promise<Poke> {
  return runScript(form, args, (input) => runPokes(source, input));
}

async function runPokes<Input extends object>(source: Source<Input>, input: Input): Promise<Poke> {
  const [kept, now] = await Promise.all([keptWait(), sharedClock()]);
  const time = timeFor(source, input, kept?.time ?? { inputs: {}, defaults: await timeDefaults() });
  const circumstances = (wait?: Wait): Circumstances => {
    return { time, limit: wait ? pokeLimit(wait, now()) : Infinity, now, sent: storedArgs, wait };
  };
  if (!kept) return attempt(source, input, circumstances());

  for (let wait = kept; ; ) {
    const poke = await attempt(source, input, circumstances(wait));
    const next = { ...wait, ...afterPoke(wait, poke, now(), Math.random()) };
    // The step after this one judges the last poke of this job, as it does any script's.
    if (wait.rules.mode !== "poke" || next.status !== "waiting") return poke;
    wait = next;
    log(pokeLine(wait, now()));
    // The deadline is kept already. If the server is away, only the count of pokes suffers.
    await keepWait(wait).catch(notYet);
    await pause(wait.next_poke_at, now, () => source.glance?.(input, circumstances(next)) ?? false);
  }
}

async function pause(until: number, now: () => number, hasChanged: () => boolean | Promise<boolean>): Promise<void> {
  while (now() < until) {
    const began = now();
    if (await hasChanged()) return;
    await setTimeout(Math.min(until - now(), Math.max(GLANCE_EVERY_MS, (now() - began) / GLANCE_SHARE)));
  }
}
