// The jobs that are queued for the end of a `sleep`. Each is a file, so that one `fantail run` can wake another.
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Args, isRecord } from "./json.ts";

export interface Queued {
  id: string;
  parent_job: string;
  args: Args;
}

const CANCEL_NOTICED_MS = 100;

/** Keeps a job in the queue for a time. Gives false if it was cancelled meanwhile. */
export async function waitInQueue(job: Queued, seconds: number): Promise<boolean> {
  const file = join(privateFolder("queue"), `${process.pid}.${job.id}`);
  writeFileSync(`${file}~`, JSON.stringify(job));
  renameSync(`${file}~`, file);
  const end = Date.now() + seconds * 1000;
  while (Date.now() <= end) {
    await setTimeout(Math.min(end - Date.now() + 1, CANCEL_NOTICED_MS));
    if (!existsSync(file)) return false;
  }
  rmSync(file, { force: true });
  return true;
}

/** The queued jobs whose arguments contain `args`. */
export function listQueue(args: unknown = {}): Queued[] {
  return entries()
    .map(({ job }) => job)
    .filter((job) => contains(job.args, args));
}

export function cancelChildren(parent: string): void {
  for (const { file, job } of entries()) if (job.parent_job === parent) rmSync(file, { force: true });
}

function entries(): { file: string; job: Queued }[] {
  const folder = privateFolder("queue");
  return readdirSync(folder).flatMap((name) => {
    if (name.endsWith("~")) return [];
    const file = join(folder, name);
    try {
      process.kill(Number.parseInt(name, 10), 0);
      return [{ file, job: JSON.parse(readFileSync(file, "utf8")) }];
    } catch {
      // Its run was killed, or its sleep has just ended.
      rmSync(file, { force: true });
      return [];
    }
  });
}

export function privateFolder(name: string): string {
  const folder = join(tmpdir(), `fantail-${name}-${userInfo().uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (process.getuid && lstatSync(folder).uid !== process.getuid())
    throw new Error(`${folder} belongs to another user`);
  return folder;
}

/** PostgreSQL's `@>`. */
export function contains(whole: unknown, part: unknown): boolean {
  if (Array.isArray(part))
    return Array.isArray(whole) && part.every((item) => whole.some((own) => contains(own, item)));
  if (isRecord(part))
    return isRecord(whole) && Object.entries(part).every(([key, value]) => contains(whole[key], value));
  return whole === part;
}
