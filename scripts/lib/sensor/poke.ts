// Runs a built-in check: once, or in poke mode again and again until the wait is over.
import { setTimeout } from "node:timers/promises";
import type * as z from "zod";
import { type Form, runScript } from "../platform/form.ts";
import { log, safeError } from "../platform/secrets.ts";
import { timeDefaults } from "../platform/time_defaults.ts";
import { sharedClock, storedArgs, untilAnswered } from "../platform/windmill.ts";
import { judged } from "./announce.ts";
import { attempt, type Circumstances, notYet, type Source, timeFor } from "./check.ts";
import { type Poller, runAs, unlessOutage } from "./deferral.ts";
import { failureAt } from "./join.ts";
import { poll } from "./poller.ts";
import { type Poke, pokeLimit, pokeLine, type Wait } from "./rules.ts";
import { keepWait, keptWait } from "./state.ts";

const GLANCE_EVERY_MS = 50;
/** A wake does not reach a sensor in poke mode, so it asks whether one that is joined with it has failed. */
const JOIN_ASKED_EVERY_MS = 1000;
/** A glance that is slow takes at most this share of the pause. */
const GLANCE_SHARE = 0.1;

/** The body of a poke script's `main`, in place of `runScript`. */
export async function runCheck<Shape extends z.ZodRawShape>(
  form: Form<Shape>,
  args: Record<keyof Shape, unknown>,
  source: Source<z.output<z.ZodObject<Shape>>>,
): Promise<Poke> {
  // The poller's job has a parent, is no step of a flow, and is given none of the script's own arguments.
  const mayPoll = process.env.WM_FLOW_JOB_ID && !process.env.WM_FLOW_STEP_ID;
  const poller = mayPoll && ((await untilAnswered(storedArgs)).poller as Poller | undefined);
  if (!poller) return runScript(form, args, (input) => runPokes(source, input));
  return poll(poller, form, source).catch((error) => Promise.reject(safeError(error)));
}

async function runPokes<Input extends object>(source: Source<Input>, input: Input): Promise<Poke> {
  const [kept, now] = await Promise.all([keptWait(), sharedClock()]);
  const time = timeFor(source, input, kept?.time ?? { inputs: {}, defaults: await timeDefaults() });
  const circumstances = (wait?: Wait): Circumstances => {
    return { time, limit: wait ? pokeLimit(wait, now()) : Infinity, now, sent: storedArgs, wait };
  };
  if (!kept) return attempt(source, input, circumstances());

  const { mode, own_script } = kept.rules;
  if (mode === "deferred" && !own_script && !kept.watch) {
    await keepWait({
      ...kept,
      watch: { script: process.env.WM_JOB_PATH ?? "", run_as: await runAs(), args: await storedArgs() },
    });
  }
  if (mode !== "poke" || own_script) return attempt(source, input, circumstances(kept));

  for (let wait = kept; ; ) {
    const poke = await attempt(source, input, circumstances(wait));
    const pokedAt = now();
    const next = await judged(wait, poke, pokedAt);
    // The step after this one judges the last poke of this job, as it does any script's.
    if (next.status !== "waiting") return poke;
    wait = next;
    log(pokeLine(wait, pokedAt));
    // The deadline is kept already. If the server is away, only the count of pokes suffers.
    await keepWait(wait).catch(notYet);
    let askedAt = now();
    await pause(wait.next_poke_at, now, async () => {
      if (await source.glance?.(input, circumstances(next))) return true;
      if (now() < askedAt + JOIN_ASKED_EVERY_MS) return false;
      askedAt = now();
      return Boolean(await failureAt(next.join).catch(unlessOutage));
    });
  }
}

async function pause(until: number, now: () => number, hasChanged: () => boolean | Promise<boolean>): Promise<void> {
  while (now() < until) {
    const began = now();
    if (await hasChanged()) return;
    await setTimeout(Math.min(until - now(), Math.max(GLANCE_EVERY_MS, (now() - began) / GLANCE_SHARE)));
  }
}
