// One round of the shared poller. It is a source's own poke script, run once for many sensors, so it loads no other
// client. What it sees is only a hint: it resumes a sensor, whose own poke decides.
import { setTimeout } from "node:timers/promises";
import pMap from "p-map";
import type * as z from "zod";
import { REFERENCE } from "../platform/connection.ts";
import type { Form } from "../platform/form.ts";
import { readInput } from "../platform/input.ts";
import { counted } from "../platform/report.ts";
import { api, sharedClock, storedArgs, untilAnswered } from "../platform/windmill.ts";
import { attempt, type Source, timeFor } from "./check.ts";
import { deferredRounds, keepPolling, type Poller, resume, unlessOutage } from "./deferral.ts";
import type { Pause } from "./pause.ts";
import type { Poke } from "./rules.ts";
import type { KeptWait } from "./state.ts";

interface Row {
  id: string;
  email: string;
  args?: Record<string, unknown> | null;
}

type Deferred = Required<Pick<KeptWait, "watch">> & KeptWait;

const LOOKS_AT_ONCE = 16;
const LONGEST_LOOK = 30;

export async function poll<Shape extends z.ZodRawShape>(
  poller: Poller,
  form: Form<Shape>,
  source: Source<z.output<z.ZodObject<Shape>>>,
): Promise<Poke> {
  const { now, rounds } = await untilAnswered(async () => {
    const [now, rounds] = await Promise.all([sharedClock(), ownRounds(poller)]);
    if (rounds.length > 0) await keepPolling(process.env.WM_JOB_PATH ?? "", poller, now());
    return { now, rounds };
  });
  if (await earlierRoundIsRunning(poller)) return { ready: false, saw: "an earlier round is still looking" };

  const references = new Map<string, Promise<unknown>>();
  const hasNews = async (wait: Deferred): Promise<boolean> => {
    // In case its alarm was lost.
    if (now() >= wait.deadline) return true;
    const { args } = wait.watch;
    const input = readInput(form.input, await resolved(args, references));
    const time = timeFor(source, input, wait.time);
    const circumstances = { time, limit: LONGEST_LOOK, now, sent: async () => args, wait };
    if (source.glance && !wait.last?.fault) return source.glance(input, circumstances);
    return isNews(await attempt(source, input, circumstances), wait.last);
  };
  const look = async ({ id, args }: Row): Promise<boolean> => {
    const { iter } = (args ?? (await storedArgs(id))) as { iter: { value: Pause } };
    // A look that fails or hangs is the sensor's own to explain.
    const hung = setTimeout(2 * LONGEST_LOOK * 1000, true, { ref: false });
    const news = await Promise.race([hasNews(JSON.parse(iter.value.wait ?? "")).catch(() => true), hung]);
    return news && resume(id);
  };
  const resumed = await pMap(rounds, (row) => look(row).catch(unlessOutage), { concurrency: LOOKS_AT_ONCE });
  return {
    ready: false,
    saw: `looked for ${counted(rounds.length, "sensor")}, and resumed ${resumed.filter(Boolean).length}`,
  };
}

/** The start and the end of an outage are news too, so that the sensor's run and its timeout can name it. */
function isNews(poke: Poke, last: Poke | undefined): boolean {
  const hasOwnPace = poke.again_in !== undefined || poke.not_for !== undefined;
  return poke.ready || Boolean(poke.failure) || hasOwnPace || Boolean(poke.fault) !== Boolean(last?.fault);
}

/**
 * Only what runs as this job does, so that it reads nothing that the sensor could not. And only inside the sensor's
 * flow, since a caller can give any other flow's loop a value that looks like a pause.
 */
async function ownRounds({ flow, run_as, every }: Poller): Promise<Row[]> {
  const list = (include_args: boolean): Promise<Row[]> =>
    deferredRounds({ deferred: { every }, run_as }, { script_path_start: `${flow}/`, order_desc: false, include_args });
  // Windmill's cloud lists no arguments.
  return (await list(true).catch(() => list(false))).filter(runsAsThisJob);
}

/** Behind a slow service, rounds would otherwise pile up and take every worker. */
async function earlierRoundIsRunning(poller: Poller): Promise<boolean> {
  const searchParams = { args: JSON.stringify({ poller }), running: true, order_desc: false };
  const first = (await api<Row[]>("jobs/queue/list", { searchParams })).find(runsAsThisJob);
  return first !== undefined && first.id !== process.env.WM_JOB_ID;
}

function runsAsThisJob({ email }: Row): boolean {
  return email === process.env.WM_EMAIL;
}

/** Replaces references as Windmill does for a job, reading each once for all sensors. */
async function resolved(args: Record<string, unknown>, known: Map<string, Promise<unknown>>): Promise<object> {
  const entries = Object.entries(args).map(async ([name, value]) => {
    const [, kind, path] = (typeof value === "string" && REFERENCE.exec(value)) || [];
    if (!path) return [name, value];
    const route = `${kind === "res" ? "resources/get_value_interpolated" : "variables/get_value"}/${path}`;
    if (!known.has(route)) known.set(route, api(route));
    return [name, await known.get(route)];
  });
  return Object.fromEntries(await Promise.all(entries));
}
