// One poll of on_new_files. A run's id follows from its file, that file's version and the try, and Windmill takes an
// id only once. So polls may overlap or die at any point, and no file is started twice or lost.
import { setTimeout } from "node:timers/promises";
import pMap from "p-map";
import { raiseAlert } from "../../platform/alerts.ts";
import { DAY_MS } from "../../platform/calendar.ts";
import { InputError } from "../../platform/errors.ts";
import { counted } from "../../platform/report.ts";
import { refuseUnknownFlow, runById, runIdFor, startRun, statusOf } from "../../platform/runs.ts";
import { fillPath, fillText, PLACEHOLDER, timeAt } from "../../platform/time.ts";
import { sharedClock } from "../../platform/windmill.ts";
import { LONGEST_STAY } from "./check.ts";
import { createLedger, ledgerPath, readLedger, saveLedger, type Tracked } from "./ledger.ts";
import { misnamed, sortOut } from "./ready.ts";
import { select } from "./selection.ts";
import type { Entry, Storage } from "./storage.ts";

export interface Watch {
  connection?: string;
  path: string;
  flow: string;
  args: Record<string, unknown>;
  include_existing: boolean;
  stable_for: number;
  marker?: string;
  ignore: string[];
}

export interface Polled {
  /** Files that a first run took for done. */
  noted: number;
  started: { path: string; run_id: string; try: number }[];
  running: number;
  /** New files that are not ready, or that wait for their turn. */
  waiting: number;
  /** Files whose every try failed. */
  failed: string[];
  /** What could not be looked at or handed on. */
  problems: string[];
  state: string;
}

interface Seen {
  present: Map<string, Entry>;
  ready: Set<string>;
  problems: string[];
}

const MOST_TRIES = 3;
/** A backlog is started over several polls, so that other jobs get their turn. */
const MOST_RUNNING = 1000;
/** A share that is away looks empty, and its files are not new when it is back. */
const REMEMBERED_DAYS = 30;
const AT_ONCE = { concurrency: 8 };
/** Windmill would replace such an argument with what it refers to. */
const REFERENCE = /^\$(\w+:|WM_)/;

export async function pollNewFiles(storage: Storage, watch: Watch): Promise<Polled> {
  const { flow, args, stable_for } = watch;
  const [now] = await Promise.all([sharedClock(), refuseUnknownFlow(flow)]);
  const state = ledgerPath(flow, watch.connection ?? null, watch.path, Object.entries(args).sort());
  const look = lookingAt(storage, watch);

  // Read first, so that what this poll sees is never older than what it is compared with.
  const kept = await readLedger(state);
  let seen = await look();
  const existing = [...(watch.include_existing ? [] : seen.ready)].map((path): Tracked => {
    return { path, version: seen.present.get(path)?.version ?? "", status: "done", tries: 0 };
  });
  const ledger = kept ?? (await createLedger(state, existing, `The files of ${watch.path} that on_new_files has seen`));
  const files = new Map(ledger.files.map((file) => [file.path, { ...file }]));
  const having = (...statuses: Tracked["status"][]) =>
    [...files.values()].filter(({ status }) => statuses.includes(status));
  const idOf = ({ path, version }: Tracked, attempt: number): string => runIdFor(ledger.epoch, path, version, attempt);

  await pMap(having("running"), async (file) => noteEnding(file, idOf(file, file.tries)), AT_ONCE);
  noteChanges(files, seen, now());
  const isStill = ({ since = 0 }: Tracked): boolean => now() >= since + stable_for * 1000;
  if (stable_for <= LONGEST_STAY && having("settling").some((file) => seen.ready.has(file.path) && !isStill(file))) {
    await setTimeout(stable_for * 1000 + 10);
    seen = await look();
    noteChanges(files, seen, now());
  }

  const due = having("retrying", "settling").filter((file) => seen.ready.has(file.path) && isStill(file));
  const starting = due.slice(0, Math.max(0, MOST_RUNNING - having("running").length));
  const start = async (file: Tracked): Promise<Polled["started"][number]> => {
    const run = { path: file.path, run_id: idOf(file, file.tries + 1), try: file.tries + 1 };
    await startRun(flow, { ...args, path: file.path }, run.run_id);
    Object.assign(file, { status: "running", tries: run.try, since: undefined });
    return run;
  };
  const started = await pMap(starting, start, AT_ONCE);

  const failed = having("failed").map(({ path }) => path);
  const failedBefore = new Set(ledger.files.filter(({ status }) => status === "failed").map(({ path }) => path));
  const givenUp = failed.filter((path) => !failedBefore.has(path));
  if (givenUp.length > 0) {
    const text = `${flow} failed for ${counted(givenUp.length, "file")}, and will not be tried again until they change`;
    await raiseAlert(`${state} failed`, `${text}: ${givenUp.slice(0, 10).join(", ")}.`);
  }
  if (seen.problems[0]) await raiseAlert(`${state} unseen`, `on_new_files passes over ${seen.problems[0]}.`);

  const updated = { ...ledger, files: [...files.values()] };
  if (JSON.stringify(updated) !== JSON.stringify(ledger)) await saveLedger(state, updated);
  const [running, waiting] = [having("running").length, having("settling", "retrying").length];
  return { noted: kept ? 0 : existing.length, started, running, waiting, failed, problems: seen.problems, state };
}

function lookingAt(storage: Storage, watch: Watch): () => Promise<Seen> {
  if (watch.marker?.includes("{"))
    throw new InputError("marker", "takes no placeholder here, since a poll has no date");
  const selection = select({ ...watch, path: anyDate(watch.path) }, storage.namesOf);
  return async () => {
    const listing = await storage.list(selection);
    const { matches, filled, isMarked } = sortOut(listing, selection, watch);
    const complete = filled.filter(isMarked).map(({ path }) => path);
    return {
      present: new Map(matches.map((file) => [file.path, file])),
      ready: new Set(complete.filter((path) => !REFERENCE.test(path))),
      problems: [
        ...listing.forbidden.map((folder) => `${folder}, which the worker may not read`),
        ...listing.misnamed.map(misnamed),
        ...complete
          .filter((path) => REFERENCE.test(path))
          .map((path) => `${path}, which Windmill would take for a reference; rename it`),
      ],
    };
  };
}

/** Placeholders stand for any date, or a file that lands in yesterday's folder after midnight would be lost. */
function anyDate(path: string): string {
  const time = timeAt(0, "UTC");
  const digitsFor = (placeholder: string): string => fillText(placeholder, time, "path").replace(/\d/g, "[0-9]");
  return fillPath(path.replace(PLACEHOLDER, digitsFor), time);
}

async function noteEnding(file: Tracked, runId: string): Promise<void> {
  const run = await runById(runId);
  // Windmill no longer keeps the run, so nothing shows that it succeeded, and its id is free again.
  if (!run) Object.assign(file, { status: "retrying", tries: file.tries - 1 });
  else if (statusOf(run) === "failed") file.status = file.tries < MOST_TRIES ? "retrying" : "failed";
  else if (statusOf(run) !== "running") file.status = "done";
}

function noteChanges(files: Map<string, Tracked>, { present }: Seen, now: number): void {
  for (const { path, version } of present.values()) {
    const known = files.get(path);
    // A file that changes under its run gets another once that one has ended.
    if (known?.version === version || known?.status === "running") {
      known.gone_at = undefined;
      if (known.status === "failed" && known.tries < MOST_TRIES) known.status = "retrying";
    } else files.set(path, { path, version, status: "settling", tries: 0, since: now });
  }
  for (const file of files.values()) {
    if (present.has(file.path) || file.status === "running") continue;
    file.gone_at ??= now;
    if (file.status === "settling" || now - file.gone_at > REMEMBERED_DAYS * DAY_MS) files.delete(file.path);
    // Its run took it away and then failed, so there is nothing to try again unless it comes back.
    if (file.status === "retrying" && file.gone_at < now) file.status = "failed";
  }
}
