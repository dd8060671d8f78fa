// What on_new_files knows of each file, kept in a Windmill state resource beside the flow that it starts.
import { createHash, randomUUID } from "node:crypto";
import { SetupError } from "../../platform/errors.ts";
import { api, createState, updateState } from "../../platform/windmill.ts";

export interface Tracked {
  path: string;
  version: string;
  /** `settling` has not been started. `retrying` has failed, and has tries left. */
  status: "settling" | "running" | "retrying" | "done" | "failed";
  /** Runs started for this version. */
  tries: number;
  /** While settling, when it was first seen as it is. */
  since?: number;
  /** When it was first missed. */
  gone_at?: number;
}

export interface Ledger {
  /** Part of each run's id, so that a ledger that is made anew starts runs anew. */
  epoch: string;
  files: Tracked[];
}

export function ledgerPath(flow: string, ...watch: unknown[]): string {
  return `${flow}/new_files_${createHash("sha256").update(JSON.stringify(watch)).digest("hex").slice(0, 16)}`;
}

export async function readLedger(path: string): Promise<Ledger | undefined> {
  // An error must never pass for "none": a first run takes all that is there for done.
  const listed = await api<{ path: string }[]>("resources/list", { searchParams: { path_start: path } });
  return listed.some((resource) => resource.path === path) ? api<Ledger>(`resources/get_value/${path}`) : undefined;
}

/** Of two first runs, one's ledger holds for both. */
export async function createLedger(path: string, files: Tracked[], description: string): Promise<Ledger> {
  const value = { epoch: randomUUID(), files };
  try {
    await createState(path, value, description);
    return value;
  } catch (error) {
    const others = await readLedger(path);
    if (others) return others;
    throw new SetupError(
      `Could not create ${path}, which remembers the files. This run needs write access to that folder`,
      { cause: error },
    );
  }
}

/** Of overlapping polls the last to write wins, which loses nothing: the next one finds the runs by their ids. */
export async function saveLedger(path: string, value: Ledger): Promise<void> {
  await updateState(path, value);
}
