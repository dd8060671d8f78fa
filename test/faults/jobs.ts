// Starts `fantail run` on Bun itself, with no launcher in between, so that SIGKILL reaches the job.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { BUN_FLAGS, bunPath } from "../../bin/bun.js";
import { PACKAGE_ROOT } from "../../cli/sources.ts";
import { MAIN } from "../support/engine-local.ts";
import { LIMIT_MS } from "./seed.ts";

const HANGS_AFTER_MS = LIMIT_MS / 2;

export interface Clock {
  zone: string;
  aheadSeconds: number;
}

export async function startJob(name: string, args, resources, clock?: Clock) {
  const folder = await mkdtemp(join(tmpdir(), "fantail-faults-"));
  const file = join(folder, "resources.json");
  await writeFile(file, JSON.stringify(resources));
  const command = [MAIN, "run", name, "--args", JSON.stringify(args)];
  const { child, ended } = startBun([...command, "--resources", file], clock);
  const done = ended.finally(() => rm(folder, { recursive: true }));
  return { done, kill: () => child.kill("SIGKILL"), interrupt: () => child.kill("SIGINT") };
}

export function startBun(argv: string[], clock?: Clock) {
  const preload = clock ? [`--preload=${join(PACKAGE_ROOT, "test", "faults", "shifted-clock.js")}`] : [];
  const child = spawn(bunPath(), [...BUN_FLAGS, ...preload, ...argv], {
    env: { ...process.env, ...(clock && { TZ: clock.zone, FANTAIL_CLOCK_AHEAD: String(clock.aheadSeconds) }) },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: HANGS_AFTER_MS,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).then(
    ([output, logs, [code, signal]]) => {
      if (signal === "SIGTERM") throw new Error(`A job hung. Its log:\n${logs}`);
      return { ok: code === 0, killed: signal === "SIGKILL", output, logs };
    },
  );
  return { child, ended };
}
