// The Python loop on tw-invoice that users run today. It is kept outside the project, in a folder beside it.
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { type MadeUp, SECRET_KEY } from "../cli/demo/campaign.ts";
import { PACKAGE_ROOT } from "../cli/sources.ts";
import { messageOf } from "../scripts/lib/platform/errors.ts";
import { type Timed, timed } from "./row.ts";
import type { Stage } from "./stage.ts";

const LOOP = join(PACKAGE_ROOT, "..", "shared", "peers", "tw_invoice_loop.py");
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "fantail");
const PACKAGES = ["tw-invoice==2023.9.6", "motor==3.7.1", "pycryptodome"];

export const IN_FLIGHT = 10;

/** `loopSeconds` is the loop's own figure, which leaves out the interpreter's start-up and its imports. */
export type Peer = (stage: Stage, style: "tuned" | "chunked", records: MadeUp[]) => Promise<PeerRun>;
export type PeerRun = Timed & { loopSeconds: number };

/** The peer, or why it is absent. */
export async function findPeer(): Promise<Peer | string> {
  if (!existsSync(LOOP)) return "There is no ../shared/peers/tw_invoice_loop.py.";
  try {
    const python = await pythonWith("python", PACKAGES);
    await timed(python, ["-B", LOOP, "--help"]);
    return (stage, style, records) => runLoop(python, stage, style, records);
  } catch (error) {
    const cause = messageOf(error).trim().split("\n").at(-1);
    return `Set FANTAIL_BENCH_PYTHON to a Python that has ${PACKAGES.join(", ")}. (${cause})`;
  }
}

/** A Python of its own with these packages, unless FANTAIL_BENCH_PYTHON names one. */
export async function pythonWith(name: string, packages: string[]): Promise<string> {
  if (process.env.FANTAIL_BENCH_PYTHON) return process.env.FANTAIL_BENCH_PYTHON;
  const venv = join(CACHE, `bench-${name}`);
  const python = join(venv, "bin", "python");
  const finished = join(venv, "finished");
  if (existsSync(finished)) return python;
  console.error(`Installing the Python peer's packages into ${venv}, once`);
  await timed("python3", ["-m", "venv", venv]);
  await timed(python, ["-m", "pip", "install", "--quiet", ...packages]);
  await writeFile(finished, "");
  return python;
}

async function runLoop(python: string, stage: Stage, style: string, records: MadeUp[]): Promise<PeerRun> {
  const database = await stage.load(records, "peer");
  const { app_id, api_key, base_url } = stage.ministry.resource;
  const options = {
    mongo: stage.uri,
    api: new URL(base_url).origin,
    database: database.name,
    "app-id": app_id,
    "api-key": api_key,
    "secret-key": SECRET_KEY,
    "in-flight": IN_FLIGHT,
  };
  const kind = records[0]?.tag === "carrier" ? "carriers" : "invoices";
  const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  const run = await timed(python, ["-B", LOOP, style, kind, ...flags]);
  await stage.verify(database, records);
  return { ...run, loopSeconds: JSON.parse(run.output).seconds };
}
