// Windmill keeps every run's arguments. A preprocessor replaces those of a webhook's run, but a run from a form, or one
// that was cancelled first, keeps what was typed until an admin deletes it.
import { setTimeout } from "node:timers/promises";
import pMap from "p-map";
import { insertNew } from "../../mongo/bulk.ts";
import { SetupError } from "../../platform/errors.ts";
import { counted } from "../../platform/report.ts";
import { type Job, runById, statusOf } from "../../platform/runs.ts";
import { log, safeError } from "../../platform/secrets.ts";
import { api } from "../../platform/windmill.ts";
import type { Store } from "../../records/store.ts";

const WIPER = "f/fantail/webhooks/wipe_carrier_requests";
/** The flows that are given personal data, and their scripts, which can be run alone. */
const TYPED_INTO = [
  ...["submit_invoice", "submit_invoices", "bind_carrier", "find_records", "erase_person", "review_records"],
  ...["webhooks/store_invoice", "webhooks/store_invoices", "webhooks/store_carrier", "webhooks/store_held_request"],
  ...["people/look_up_records", "people/erase_records", "review/decide_by_hand"],
].map((name) => `f/fantail/${name}`);
/** Every answer to a submission has `ignored`, so these arguments are a preprocessor's answer and not the request. */
const ANSWERED = { ignored: [] };

const HOUR_MS = 3_600_000;
/** The hourly schedule has then missed its turn. */
const OVERDUE_AFTER_MS = 2 * HOUR_MS;
/** For callers that are still reading a result. */
const GRACE_MS = 2000;
const SWEEP_EVERY_S = 300;
const PAGE = 1000;

/** Seconds until a run is wiped. Its result goes too, so one that a person reads is kept longer. */
export const WIPE_AFTER = { submission: 5, lookup: 600 };

/** Only a run that has ended can be deleted, so another job does it. */
export function wipeThisRun(seconds: number): Promise<void> {
  const { WM_FLOW_PATH = "", WM_FLOW_JOB_ID, WM_JOB_ID, WM_ROOT_JOB_ID } = process.env;
  // A team's own flow that has this script as a step is not ours to delete.
  const run_id = TYPED_INTO.includes(WM_FLOW_PATH) ? WM_FLOW_JOB_ID : WM_JOB_ID;
  return startWipe(seconds, { run_id, after_run_id: WM_ROOT_JOB_ID || undefined });
}

/**
 * A caller who hangs up leaves their request in a cancelled run. That happens in bursts, so submissions see to it
 * that a wipe follows them, whether or not its schedule is on.
 */
export async function sweepSoon(store: Store): Promise<void> {
  const [chores, now] = [store.own<{ _id: string; next: Date }>("chores"), store.now()];
  const next = new Date(now.getTime() + SWEEP_EVERY_S * 1000);
  const last = await chores.findOne({ _id: "wipe" });
  if (last && last.next > now) return;
  const isOurs = last
    ? (await chores.updateOne(last, { $set: { next } })).matchedCount === 1
    : (await insertNew(chores, [{ _id: "wipe", next }])).length === 0;
  if (isOurs) await startWipe(SWEEP_EVERY_S + 60);
}

async function startWipe(seconds: number, only: OneRun = {}): Promise<void> {
  const json = { ...only, if_admin: true };
  try {
    await api(`jobs/run/p/${WIPER}`, { method: "post", json, searchParams: { scheduled_in_secs: seconds } });
  } catch (error) {
    log(`${WIPER} could not be started: ${safeError(error).message}`);
  }
}

export interface OneRun {
  run_id?: string;
  /** The outermost flow, which may read the run's result until it ends. */
  after_run_id?: string;
}

export async function isAdmin(): Promise<boolean> {
  const { is_admin, is_super_admin } = await api<{ is_admin: boolean; is_super_admin?: boolean }>("users/whoami");
  return is_admin || Boolean(is_super_admin);
}

/** Gives the number of runs that it deleted: none if it has to come back later. */
export async function wipeRun(id: string, after = id): Promise<number> {
  const outermost = await runById(after);
  if (!outermost || statusOf(outermost) !== "running") return deleteRuns([id]);
  const age = Math.round((Date.now() - Date.parse(outermost.created_at)) / 1000);
  await startWipe(Math.min(Math.max(age, WIPE_AFTER.submission), 3600), { run_id: id, after_run_id: after });
  return 0;
}

export async function wipeAll(): Promise<number> {
  return deleteRuns(await unwiped());
}

export async function checkWipe(): Promise<string> {
  const overdue = await unwiped({ completed_before: new Date(Date.now() - OVERDUE_AFTER_MS).toISOString() });
  if (overdue.length === 0) return "No run that holds personal data is overdue for the wipe.";
  throw new SetupError(
    `Windmill's history still holds personal data in ${counted(overdue.length, "run")} that ended over two hours ago. ` +
      `As a workspace admin, run ${WIPER} and switch its schedule on.`,
  );
}

type Query = Record<string, string | number | boolean>;

async function unwiped(range: Query = {}): Promise<string[]> {
  // Windmill's index by path covers only the jobs that have no parent.
  const roots = { has_null_parent: true };
  const [swept] = await completed({ ...roots, script_path_exact: WIPER, result: '{"swept":true}', per_page: 1 });
  const since = swept && { completed_after: new Date(Date.parse(swept.created_at) - HOUR_MS).toISOString() };
  const runs = { ...roots, ...since, ...range, script_path_exact: TYPED_INTO.join(",") };
  // A deleted run has no arguments, and Windmill cannot filter by what arguments lack.
  const kept = await allIds({ ...runs, args: "{}" });
  const answered = new Set(kept.length > 0 ? await allIds({ ...runs, args: JSON.stringify(ANSWERED) }) : []);
  return kept.filter((id) => !answered.has(id));
}

function completed(searchParams: Query): Promise<Job[]> {
  return api<Job[]>("jobs/completed/list", { searchParams, timeout: 60_000 });
}

async function allIds(query: Query): Promise<string[]> {
  const ids: string[] = [];
  for (let page = 1; ids.length === (page - 1) * PAGE; page++) {
    ids.push(...(await completed({ ...query, order_desc: false, per_page: PAGE, page })).map(({ id }) => id));
  }
  return ids;
}

/** Deletes arguments, results and logs. The steps go first, so that a wipe that is cut short finds the run again. */
async function deleteRuns(runs: string[]): Promise<number> {
  if (runs.length > 0) await setTimeout(GRACE_MS);
  const deleteRun = async (run: string): Promise<void> => {
    for (const id of [...(await allIds({ parent_job: run })), run]) {
      await api(`jobs/completed/delete/${id}`, { method: "post" });
    }
  };
  await pMap(runs, deleteRun, { concurrency: 4, stopOnError: false }).catch(({ errors }: AggregateError) => {
    throw errors[0];
  });
  return runs.length;
}
