// One line of the benchmark's table, and how to time a program for it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { BUN_FLAGS, bunPath } from "../bin/bun.js";
import { PACKAGE_ROOT } from "../cli/sources.ts";

export interface Figure {
  value: number;
  unit: string;
}

export interface Measured {
  work: string;
  beside: string;
  ours: Figure;
  theirs: Figure;
  /** How many times better ours is, or its share of a limit. */
  ratio: number;
  target: string;
  met: boolean;
  peakMb?: number;
}

export type Row = Measured | { work: string; beside: string; skipped: string };

export interface Timed {
  seconds: number;
  /** The peak resident memory, where the system tells it. */
  peakMb: number | undefined;
  output: string;
}

/** Runs a program to its end. `onLog` sees its standard error as it comes. */
export async function timed(command: string, args: string[], onLog?: (text: string) => void): Promise<Timed> {
  const began = performance.now();
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "pipe"] });
  let logs = "";
  child.stderr.on("data", (chunk) => {
    logs += chunk;
    onLog?.(String(chunk));
  });
  let peakMb: number | undefined;
  const sampler = setInterval(() => {
    peakMb = peakMbOf(child.pid) ?? peakMb;
  }, 20);
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, "close")]).finally(() =>
    clearInterval(sampler),
  );
  if (code !== 0) throw new Error(`${command} ended with ${code}:\n${logs.slice(-2000)}`);
  return { seconds: (performance.now() - began) / 1000, peakMb, output };
}

/** Read without the thread pool, whose wake-ups would take time from the program that is measured. */
function peakMbOf(pid: number | undefined): number | undefined {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024 || undefined;
  } catch {
    return undefined;
  }
}

/** Times `fantail run`, start-up included. */
export function timedRun<Result>(
  name: string,
  args: object,
  resources: object,
  onLog?: (text: string) => void,
): Promise<Timed & { result: Result }> {
  return inScratchFolder(async (folder) => {
    const file = join(folder, "resources.json");
    await writeFile(file, JSON.stringify(resources));
    const command = [join(PACKAGE_ROOT, "cli", "main.ts"), "run", name, "--args", JSON.stringify(args)];
    const run = await timed(bunPath(), [...BUN_FLAGS, ...command, "--resources", file], onLog);
    return { ...run, result: JSON.parse(run.output) };
  });
}

export async function inScratchFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "fantail-bench-"));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true });
  }
}
