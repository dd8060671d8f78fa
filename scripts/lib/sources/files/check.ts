// The check of files and objects: ready once what a path stands for is complete and has held still.
import { createHash } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { InputError } from "../../platform/errors.ts";
import { counted } from "../../platform/report.ts";
import { fillPath } from "../../platform/time.ts";
import type { Circumstances } from "../../sensor/check.ts";
import { duration, type Poke } from "../../sensor/rules.ts";
import { anythingIn, partsOf } from "../../sensor/wake.ts";
import type { ReadyQuestion } from "./inputs.ts";
import { sortOut, whatIsMissing } from "./ready.ts";
import { type Selection, select } from "./selection.ts";
import type { Entry, Storage } from "./storage.ts";

/** How the files looked, and since when. */
interface Sighting {
  fingerprint: string;
  since: number;
}

interface Look {
  files: Entry[];
  fingerprint: string;
  missing?: string;
  /** Follows whatever is said of the files. */
  aside: string;
}

/** Files that must hold still for longer than this are looked at again by a later job. */
export const LONGEST_STAY = 4;
const MOST_LISTED = 10_000;
const LOOK_EVERY_MS = 100;
const GROWING_POKED_EVERY = 10;

export async function checkFiles(
  storage: Storage,
  question: ReadyQuestion,
  circumstances: Circumstances,
): Promise<Poke> {
  const { selection, look } = lookingAt(storage, question, circumstances);
  const poke = await watch(look, storage.isLocal, question.stable_for, circumstances);
  // A producer may name the file from the root, or in full.
  const names = ["", storage.root].flatMap((root) => [
    partsOf(`${root}/${selection.path}`).join("/"),
    ...selection.starts.flatMap(({ names }) => {
      const parts = [...partsOf(root), ...partsOf(names.join("/"))];
      return [parts.join("/"), anythingIn(parts)];
    }),
  ]);
  const { path } = selection;
  return { ...poke, saw: `${path} ${poke.saw}`, about: { path }, waits_for: [...new Set(names)] };
}

/** Whether a poke would get further than the last one did. */
export async function glanceAtFiles(
  storage: Storage,
  question: ReadyQuestion,
  circumstances: Circumstances,
): Promise<boolean> {
  try {
    const { missing, fingerprint } = await lookingAt(storage, question, circumstances).look();
    return !missing && fingerprint !== lastSighting(circumstances)?.fingerprint;
  } catch {
    // The poke meets the same error, and knows what to make of it.
    return !circumstances.wait?.last?.fault;
  }
}

function lookingAt(
  storage: Storage,
  question: ReadyQuestion,
  { time }: Circumstances,
): { selection: Selection; look(): Promise<Look> } {
  const { ignore, newer_than, min_count } = question;
  const marker = question.marker && fillPath(question.marker, time, "marker");
  if (min_count === 0 && !marker) throw new InputError("min_count", "can be 0 only with a marker to wait for");
  const selection = select({ path: fillPath(question.path, time), ignore, marker }, storage.namesOf);
  const conditions = { ...question, marker, since: newer_than === undefined ? undefined : time.at - newer_than * 1000 };

  async function look(): Promise<Look> {
    const listing = await storage.list(selection);
    const sorted = sortOut(listing, selection, conditions);
    return {
      files: sorted.filled,
      fingerprint: createHash("sha1").update(JSON.stringify(sorted.matches)).digest("base64url"),
      missing: whatIsMissing(listing, selection, conditions, sorted),
      aside: listing.forbidden[0] ? `, apart from ${listing.forbidden[0]}, which the worker may not read` : "",
    };
  }
  return { selection, look };
}

async function watch(
  look: () => Promise<Look>,
  isLocal: boolean,
  stableFor: number,
  circumstances: Circumstances,
): Promise<Poke> {
  const { now, wait, limit } = circumstances;
  const rescheduled = wait !== undefined && wait.rules.mode !== "poke";
  const began = now();
  const stayUntil = began + (rescheduled ? LONGEST_STAY : limit) * 1000;
  // Only poke mode has a worker to spare for following a file as it grows.
  const followUntil = wait && !rescheduled ? Math.min(began + wait.rules.poke_interval * 1000, wait.deadline) : began;

  let memo = lastSighting(circumstances);
  for (let looks = 0; ; looks++) {
    const lookedAt = now();
    const { files, fingerprint, missing, aside } = await look();
    if (missing) return { ready: false, saw: missing + aside };

    const changed = fingerprint !== memo?.fingerprint;
    if (!memo || changed) memo = { fingerprint, since: now() };
    const stillAt = memo.since + stableFor * 1000;
    if (stableFor === 0 || lookedAt >= stillAt) {
      return { ready: true, saw: `is there (${sizeOf(files)})${aside}`, value: handedOn(files) };
    }
    if (changed && looks > 0 && now() > followUntil) {
      const again_in = Math.max(stableFor, rescheduled ? GROWING_POKED_EVERY : 0);
      return { ready: false, saw: `is still being written (${sizeOf(files)})`, memo, again_in };
    }
    if (stillAt > stayUntil) {
      const saw = `has not yet held still for ${duration(stableFor)}`;
      return { ready: false, saw, memo, again_in: (stillAt - now()) / 1000 };
    }
    const between = isLocal ? Math.max(LOOK_EVERY_MS, 4 * (now() - lookedAt)) : Infinity;
    await setTimeout(Math.min(Math.max(0, stillAt - now()), between));
  }
}

function lastSighting({ wait }: Circumstances): Sighting | undefined {
  return wait?.last?.memo as Sighting | undefined;
}

function handedOn(files: Entry[]): object {
  const listed = files.slice(0, MOST_LISTED).map(({ path, size }) => ({ path, size }));
  return { count: files.length, files: listed, truncated: listed.length < files.length };
}

function sizeOf(files: Entry[]): string {
  const bytes = counted(
    files.reduce((sum, { size }) => sum + size, 0),
    "byte",
  );
  return files.length === 1 ? bytes : `${counted(files.length, "file")}, ${bytes}`;
}
