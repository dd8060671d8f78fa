// Runs a user's Bash or Python script as Windmill does, with this machine's own bash or python3.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parametersOf } from "../signature.ts";
import type { Job } from "./job.ts";
import type { Args } from "./json.ts";
import { failure, type Outcome } from "./outcome.ts";

const PYTHON_WRAPPER = `
import inspect, json, script
args = json.load(open("args.json", encoding="utf-8"))
given = {name: args.get(name) for name, parameter in inspect.signature(script.main).parameters.items()
         if args.get(name) is not None or parameter.default is parameter.empty}
try:
    result, code = script.main(**given), 0
except BaseException as error:
    result, code = {"name": type(error).__name__, "message": str(error)}, 1
with open("result.json", "w") as file:
    json.dump(json.loads(json.dumps(result, default=str), parse_constant=lambda _: None), file)
raise SystemExit(code)
`;

const running = new Set<() => void>();
const ENDING_SIGNALS = ["SIGTERM", "SIGHUP"] as const;

export function killAll(): void {
  for (const kill of running) kill();
}

/** A program has a process group of its own, which the signals that end this process do not reach. */
function endWithPrograms(signal: NodeJS.Signals): void {
  killAll();
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
}

process.on("exit", killAll);

export async function runProgram(file: string, args: Args, job: Job, signal?: AbortSignal): Promise<Outcome> {
  const folder = await mkdtemp(join(tmpdir(), "fantail-job-"));
  const written = (name: string): Promise<string> => readFile(join(folder, name), "utf8").catch(() => "");
  try {
    const [command, argv] = await prepare(file, args, folder);
    const { code, lastLine } = await execute(command, argv, folder, job, signal);
    const json = await written("result.json");
    if (code === 0)
      return json ? { ok: true, result: JSON.parse(json) } : asText((await written("result.out")) || lastLine);
    const message =
      code === null
        ? "process terminated by signal"
        : `exit code for "${command} run": ${code}, last log lines:\n${lastLine}`;
    const error = json ? JSON.parse(json) : { name: "ExecutionErr", message, exit_code: code ?? undefined };
    return { ok: false, result: { error } };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Windmill fails a job whose result is not UTF-8. */
function asText(result: string): Outcome {
  return result.includes("\uFFFD")
    ? failure("ExecutionErr", "stream did not contain valid UTF-8")
    : { ok: true, result };
}

async function prepare(file: string, args: Args, folder: string): Promise<[command: string, argv: string[]]> {
  const code = await readFile(file, "utf8");
  if (file.endsWith(".py")) {
    await writeFile(join(folder, "script.py"), code);
    await writeFile(join(folder, "args.json"), JSON.stringify(args));
    return ["python3", ["-u", "-c", PYTHON_WRAPPER]];
  }
  await writeFile(join(folder, "main.sh"), `set -e\n${code.replace(/\r\n?/g, "\n")}`);
  const words = parametersOf(file, "main").map(({ name }) => (name in args ? args[name] : ""));
  return ["bash", ["main.sh", ...words.map((word) => (typeof word === "string" ? word : JSON.stringify(word)))]];
}

async function execute(
  command: string,
  argv: string[],
  cwd: string,
  job: Job,
  signal?: AbortSignal,
): Promise<{ code: number | null; lastLine: string }> {
  const { PATH, HOME, BASE_URL, WM_TOKEN } = process.env;
  // PYTHONPATH lets a script import others of the workspace repo, as `f.team.helper`.
  const env = {
    PATH,
    HOME,
    PYTHONPATH: process.cwd(),
    PYTHONDONTWRITEBYTECODE: "1",
    BASE_INTERNAL_URL: BASE_URL,
    WM_TOKEN,
    ...job.env,
  };
  const child = spawn(command, argv, { cwd, env, stdio: ["ignore", "pipe", "pipe"], detached: true });
  const send = (name: NodeJS.Signals): void => {
    try {
      if (child.pid) process.kill(-child.pid, name);
    } catch {
      child.kill(name);
    }
  };
  const kill = (): void => send("SIGKILL");
  const interrupt = (): void => send("SIGINT");
  process.on("SIGINT", interrupt);
  if (running.size === 0) for (const name of ENDING_SIGNALS) process.on(name, endWithPrograms);
  running.add(kill);
  signal?.addEventListener("abort", kill);

  let lastLine = "";
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => {
      lastLine = line.trim();
      job.run.log(line);
    });
  }
  const [code] = await once(child, "close").finally(() => {
    running.delete(kill);
    process.off("SIGINT", interrupt);
    signal?.removeEventListener("abort", kill);
    if (running.size === 0) for (const name of ENDING_SIGNALS) process.off(name, endWithPrograms);
  });
  return { code, lastLine };
}
