// The file check: ready once what a path stands for holds something and has held still.
import { createHash } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { OutageError, SetupError } from "../../platform/errors.ts";
import type { FileRoot } from "../../platform/file_root.resource.ts";
import { errorCode, namesBelow, namesFolder, openRoot } from "../../platform/paths.ts";
import { counted } from "../../platform/report.ts";
import { fillPath } from "../../platform/time.ts";
import type { Circumstances } from "../../sensor/check.ts";
import { duration, type Poke } from "../../sensor/rules.ts";
import { anythingIn, partsOf } from "../../sensor/wake.ts";
import { type Found, findFiles, fixedNames } from "./find.ts";

export interface FileQuestion {
  file_root: FileRoot;
  path: string;
  stable_for: number;
  date?: string;
}

/** How the files looked, and since when. */
interface Sighting {
  fingerprint: string;
  since: number;
}

const LOOK_EVERY_MS = 100;
/** In reschedule mode, a file that must hold still for longer than this is looked at again by a later poke. */
const LONGEST_STAY = 4;
const GROWING_POKED_EVERY = 10;
const MOST_LISTED = 100;
const SHARE_FAULTS = ["EIO", "ESTALE", "ETIMEDOUT", "EHOSTDOWN", "EAGAIN", "EBUSY"];

export async function checkFile(question: FileQuestion, circumstances: Circumstances): Promise<Poke> {
  const names = namesOf(question, circumstances);
  const path = names.join("/") || ".";
  const poke = await watch(question, names, circumstances);
  // A producer may name the file from the root, or in full.
  const waits_for = [partsOf(path), partsOf(`${question.file_root.path}/${path}`)].flatMap((parts) => [
    parts.join("/"),
    anythingIn(fixedNames(parts)),
  ]);
  return { ...poke, saw: `${path} ${poke.saw}`, about: { path }, waits_for };
}

/** Whether there is something that the last poke did not see. */
export function glanceAtFile(question: FileQuestion, circumstances: Circumstances): boolean {
  if (circumstances.wait?.last?.fault) return false;
  try {
    const files = look(question, namesOf(question, circumstances));
    return filled(files, question).length > 0 && fingerprintOf(files) !== lastSighting(circumstances)?.fingerprint;
  } catch {
    // The poke meets the same error, and knows what to make of it.
    return true;
  }
}

async function watch(question: FileQuestion, names: string[], circumstances: Circumstances): Promise<Poke> {
  const { now, wait, limit } = circumstances;
  const rescheduled = wait !== undefined && wait.rules.mode !== "poke";
  const began = now();
  const stayUntil = began + (rescheduled ? LONGEST_STAY : limit) * 1000;
  // Only poke mode has a worker to spare for following a file as it grows.
  const followUntil = wait && !rescheduled ? Math.min(began + wait.rules.poke_interval * 1000, wait.deadline) : began;

  let memo = lastSighting(circumstances);
  for (let looks = 0; ; looks++) {
    const lookedAt = now();
    const files = look(question, names);
    const present = filled(files, question);
    if (present.length === 0) return { ready: false, saw: files.length > 0 ? "is empty" : "is not there" };

    const fingerprint = fingerprintOf(files);
    const changed = fingerprint !== memo?.fingerprint;
    if (!memo || changed) memo = { fingerprint, since: now() };
    const stillAt = memo.since + question.stable_for * 1000;
    if (question.stable_for === 0 || lookedAt >= stillAt) return ready(present);

    if (changed && looks > 0 && now() > followUntil) {
      const again_in = Math.max(question.stable_for, rescheduled ? GROWING_POKED_EVERY : 0);
      return { ready: false, saw: `is still being written (${sizeOf(present)})`, memo, again_in };
    }
    if (stillAt > stayUntil) {
      const saw = `has not yet held still for ${duration(question.stable_for)}`;
      return { ready: false, saw, memo, again_in: (stillAt - now()) / 1000 };
    }
    await setTimeout(Math.min(Math.max(0, stillAt - now()), Math.max(LOOK_EVERY_MS, 4 * (now() - lookedAt))));
  }
}

function namesOf({ file_root, path }: FileQuestion, { time }: Circumstances): string[] {
  return namesBelow(file_root, fillPath(path, time));
}

function look({ file_root, path }: FileQuestion, names: string[]): Found[] {
  try {
    return findFiles(openRoot(file_root), names, namesFolder(path));
  } catch (error) {
    const code = errorCode(error) ?? "";
    if (SHARE_FAULTS.includes(code)) throw new OutageError(`the file system did not answer (${code})`);
    if (code === "EACCES") throw new SetupError(`The worker may not read ${(error as NodeJS.ErrnoException).path}`);
    throw error;
  }
}

/** With `stable_for` 0 an empty file counts, as in Airflow. */
function filled(files: Found[], { stable_for }: FileQuestion): Found[] {
  return stable_for === 0 ? files : files.filter(({ size }) => size > 0);
}

function lastSighting({ wait }: Circumstances): Sighting | undefined {
  return wait?.last?.memo as Sighting | undefined;
}

function fingerprintOf(files: Found[]): string {
  return createHash("sha1").update(JSON.stringify(files)).digest("base64url");
}

function ready(files: Found[]): Poke {
  const listed = files.slice(0, MOST_LISTED).map(({ path, size }) => ({ path, size }));
  return { ready: true, saw: `is there (${sizeOf(files)})`, value: { count: files.length, files: listed } };
}

function sizeOf(files: Found[]): string {
  const bytes = counted(
    files.reduce((sum, { size }) => sum + size, 0),
    "byte",
  );
  return files.length > 1 ? `${counted(files.length, "file")}, ${bytes}` : bytes;
}
