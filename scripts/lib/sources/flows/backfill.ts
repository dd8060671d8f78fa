// A backfill is a loop of short rounds. Each notes which runs have ended, and starts the next dates in their place.
import { isDeepStrictEqual } from "node:util";
import pMap from "p-map";
import * as z from "zod";
import { SetupError } from "../../platform/errors.ts";
import { type Job, type RunStatus, runById, runIdFor, startRun, statusOf } from "../../platform/runs.ts";
import { log } from "../../platform/secrets.ts";
import { api } from "../../platform/windmill.ts";
import { type History, historyOf, latestRun, unwrapped } from "./history.ts";
import { datesBetween } from "./range.ts";
import { dateOfData, isDatedByData, type Step } from "./run_date.ts";

export interface Plan {
  flow: string;
  from: string;
  to: string;
  step: Step;
  args: Record<string, unknown>;
  parallelism: number;
  rerun: boolean;
  timezone: string;
  /** Hours of the range that the zone does not have. */
  omitted: string[];
}

export type Status = RunStatus | "already_done";

export interface Backfill extends Plan {
  /** One for each date that has had its turn, in order. */
  statuses: Status[];
  /** The ids of runs that someone else had already started, by date. */
  joined: Record<string, string>;
  /** When a run last started or ended. */
  changed_at: number;
}

/** A round that passes over many dates hands its worker back after this long. */
const ROUND_MS = 20_000;
const PAUSE_SECONDS = { least: 0.5, most: 60 };
/** A run's end is noticed late by at most this share of the time that it took. */
const PAUSE_SHARE = 0.25;

const failure = z.object({ error: z.object({ message: z.string() }) });

export async function advance(before: Backfill, now: () => number): Promise<Backfill> {
  const backfill = structuredClone(before);
  const { statuses, parallelism } = backfill;
  const dates = datesOf(backfill);
  const running = (): number[] => statuses.flatMap((status, index) => (status === "running" ? [index] : []));

  async function noteEnd(index: number): Promise<void> {
    const run = await runById(runIdOf(backfill, dates[index] as string));
    statuses[index] = run ? statusOf(await unwrapped(run)) : "failed";
    if (statuses[index] !== "running") log(`${dates[index]}: ${statuses[index]}`);
  }
  await pMap(running(), noteEnd, { concurrency: 8 });

  const roundEnd = now() + ROUND_MS;
  let history: History | undefined;
  for (const date of dates.slice(statuses.length)) {
    if (running().length >= parallelism || now() > roundEnd) break;
    history ??= await historyOf(backfill.flow, backfill.timezone);
    statuses.push(await takeTurn(backfill, date, history, now()));
  }
  return isDeepStrictEqual(statuses, before.statuses) ? before : { ...backfill, changed_at: now() };
}

/** A round that is done again, after its worker died, finds the runs that it had started. */
async function takeTurn(backfill: Backfill, date: string, history: History, now: number): Promise<Status> {
  const { flow, rerun } = backfill;
  const args = withoutOffset(flow, backfill.args);
  const wanted = dateOfData(flow, { ...args, date }, now) ?? date;
  const id = runIdOf(backfill, date);
  const latest = await latestRun(
    history,
    date,
    now,
    (run) => run.date === wanted && isSame(withoutOffset(flow, run.args), args),
  );
  if (latest && latest.id !== id && statusOf(latest) === "running") backfill.joined[date] = latest.id;
  else if (latest && latest.id !== id && statusOf(latest) === "succeeded" && !rerun) return "already_done";
  else await startRun(flow, { ...args, date }, id);
  return "running";
}

/** Where `date` is that of the data, a schedule's offset only led to it, and must not move it again. */
function withoutOffset(flow: string, args: Record<string, unknown>): Record<string, unknown> {
  return isDatedByData(flow) ? { ...args, offset: undefined } : args;
}

/** A form sends an input that was left empty, and a call leaves it out. */
function isSame(a: Record<string, unknown>, b: Record<string, unknown>): boolean {
  const filled = (args: object): object =>
    Object.fromEntries(
      Object.entries(args).filter(([name, value]) => name !== "date" && value != null && value !== ""),
    );
  return isDeepStrictEqual(filled(a), filled(b));
}

export function datesOf({ from, to, step, omitted }: Plan): string[] {
  return datesBetween(from, to, step).filter((date) => !omitted.includes(date));
}

export function isDone(backfill: Backfill): boolean {
  return backfill.statuses.length === datesOf(backfill).length && !backfill.statuses.includes("running");
}

export function pauseSeconds({ changed_at }: Backfill, now: number): number {
  return Math.min(Math.max(((now - changed_at) / 1000) * PAUSE_SHARE, PAUSE_SECONDS.least), PAUSE_SECONDS.most);
}

export function runIdOf({ joined }: Backfill, date: string): string {
  return joined[date] ?? runIdFor("backfill", process.env.WM_ROOT_FLOW_JOB_ID, date);
}

/** A failed loop's result is a list, with the error among its rounds. */
export function errorOf(run: Job | undefined): string {
  if (!run) return "Windmill no longer has this run";
  const messages = [run.result].flat(8).map((result) => failure.safeParse(result).data?.error.message);
  return messages.find(Boolean)?.slice(0, 300).toWellFormed() ?? "See the run";
}

export function keptBackfill(): Promise<Backfill> {
  return api<Backfill>(statePath());
}

export async function keepBackfill(backfill: Backfill): Promise<void> {
  await api(statePath(), { method: "post", json: backfill });
}

function statePath(): string {
  const flow = process.env.WM_ROOT_FLOW_JOB_ID;
  if (!flow) throw new SetupError("This script is a step of the flow backfill, and cannot run alone");
  return `jobs/flow/user_states/${flow}/fantail_backfill`;
}
