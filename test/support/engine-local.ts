import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { inject } from "vitest";
import { BUN_FLAGS, bunPath } from "../../bin/bun.js";
import { errorIn } from "../../cli/runner/outcome.ts";
import { PACKAGE_ROOT } from "../../cli/sources.ts";
import type { Ended, Options, PostOptions } from "./engine.ts";

export const FANTAIL = join(PACKAGE_ROOT, "bin", "fantail.js");
/** What that launcher starts on Bun. It has tests of its own, and leaving it out saves a fifth of each run. */
export const MAIN = join(PACKAGE_ROOT, "cli", "main.ts");

export async function start(name: string, args, resources, options: Options, flags: string[] = []) {
  const folder = await mkdtemp(join(tmpdir(), "fantail-run-"));
  const file = join(folder, "resources.json");
  await writeFile(file, JSON.stringify(resources));
  const argv = [MAIN, "run", name, "--args", JSON.stringify(args), "--resources", file, ...flags];
  const child = spawn(bunPath(), [...BUN_FLAGS, ...argv], {
    cwd: options.workspace ?? folder,
    env: { ...process.env, no_proxy: "127.0.0.1", ...recording(), ...options.env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let logs = "";
  child.stderr.setEncoding("utf8").on("data", (chunk) => {
    logs += chunk;
  });
  const done = Promise.all([text(child.stdout), once(child, "close")])
    .then(([output, [code]]) => ended(name, code, output, logs))
    .finally(() => rm(folder, { recursive: true }));

  async function kill() {
    // No script handles SIGTERM, so it dies where it stands.
    child.kill("SIGTERM");
    await done;
  }
  return { done, kill, logsSoFar: async () => logs };
}

function recording() {
  const preload = join(import.meta.dirname, "record-scripts.ts").replaceAll(" ", "\\ ");
  return { BUN_OPTIONS: `--preload=${preload}`, FANTAIL_TEST_SCRIPTS_RUN: inject("scriptsRun") };
}

function ended(name: string, code: number | null, output: string, logs: string): Ended {
  if (code === null) {
    return { ok: false, skipped: false, result: null, error: { name: "Canceled", message: "Job canceled" }, logs };
  }
  if (output === "") throw new Error(`fantail run ${name} did not start:\n${logs}`);
  const result = JSON.parse(output);
  const ok = code === 0;
  return { ok, skipped: logs.endsWith(`${name} was skipped\n`), result, error: ok ? undefined : errorIn(result), logs };
}

export async function post(name: string, body, resources, options: PostOptions) {
  const fields = options.as === "form" ? Object.fromEntries(new URLSearchParams(body)) : body;
  const { ok, result, logs } = await (await start(name, fields, resources, options, ["--webhook"])).done;
  const status = result?.wm_status_code ?? result?.windmill_status_code;
  return status ? { status, body: result.result, logs } : { status: ok ? 200 : 422, body: result, logs };
}
