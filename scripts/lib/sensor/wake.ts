import * as z from "zod";
import { api } from "../platform/windmill.ts";
import { endPauses } from "./pause.ts";

/** Longer than a poke usually takes from its look to its pause. */
const SECOND_LOOK_SECONDS = 3;

export const wakeName = z
  .string()
  .trim()
  .min(1, "is required")
  .max(1024)
  .describe("What has arrived, such as a file's path, or the path of a sensor's flow");

/** Wakes the sensors that wait for `name`, and gives their ids. */
export function wake(name: string): Promise<string[]> {
  return wakeExactly(...namesFor(name));
}

export async function wakeExactly(...names: string[]): Promise<string[]> {
  const woken = await endPauses(names, []);
  // A sensor that looked just before the data came is not pausing yet.
  await wakeLater(names, SECOND_LOOK_SECONDS, woken);
  return woken;
}

export async function wakeLater(names: string[], seconds: number, except: string[] = []): Promise<void> {
  // As a child job, it stays out of the list of runs.
  const searchParams = { scheduled_in_secs: Math.ceil(seconds), parent_job: process.env.WM_JOB_ID };
  // As text, or Windmill would take a name that starts with "$var:" for a reference.
  const json = { names: JSON.stringify(names), except };
  await api("jobs/run/p/f/fantail/sensors/wake_late_sensors", { method: "post", json, searchParams });
}

/** A name, and as `folder/**` each folder around it: the sensors of a folder or a glob go by those. */
export function namesFor(name: string): string[] {
  const parts = partsOf(name);
  return [parts.join("/"), ...parts.map((_, depth) => anythingIn(parts.slice(0, depth)))];
}

export function partsOf(name: string): string[] {
  return name
    .normalize()
    .split(/[/\\]/)
    .filter((part) => part !== "" && part !== ".");
}

export function anythingIn(folder: string[]): string {
  return [...folder, "**"].join("/");
}
