// A real MongoDB server on loopback, for the demo, the tests and the benchmark.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { mongodBinary } from "./mongod-binary.ts";

export interface MongodOptions {
  port?: number;
  /** A folder that outlives the server. By default a temporary one, removed by `stop`. */
  dbPath?: string;
  /** The name of a replica set to be a member of. Starting the set is the caller's job. */
  replicaSet?: string;
  /** Require users to log in. The first user can be created from loopback without. */
  auth?: boolean;
}

export interface Mongod {
  uri: string;
  port: number;
  /** Ends the server and removes its temporary folder. */
  stop(): Promise<void>;
  /** Ends the server as a crash would, keeping its data. */
  kill(): Promise<void>;
  /** Starts it again on the same port and data, first shutting it down cleanly if it is running. */
  restart(): Promise<void>;
}

const START_TIMEOUT_MS = 60_000;

export async function startMongod(options: MongodOptions = {}): Promise<Mongod> {
  const binary = await mongodBinary();
  const port = options.port ?? (await freePort());
  const uri = `mongodb://127.0.0.1:${port}`;
  const scratch = await mkdtemp(join(tmpdir(), "fantail-mongod-"));
  const logFile = join(scratch, "mongod.log");
  const flags = await flagsFor(options, port, scratch, logFile);
  const guard = startGuard(scratch);
  let server: ChildProcess | undefined;

  async function end(signal: NodeJS.Signals): Promise<void> {
    if (!server || !isRunning(server)) return;
    server.kill(signal);
    await once(server, "exit");
  }

  async function stop(): Promise<void> {
    await end(options.dbPath ? "SIGTERM" : "SIGKILL");
    await rm(scratch, { recursive: true, force: true });
    guard.kill();
  }

  async function restart(): Promise<void> {
    await end("SIGTERM");
    await writeFile(logFile, "");
    server = spawn(binary, flags, { stdio: "ignore" });
    await once(server, "spawn");
    guard.stdin?.write(` ${server.pid}`);
    server.on("exit", () => guard.stdin?.write(" none"));
    if (await becomesReady(server, logFile)) return;
    const log = await readFile(logFile, "utf8");
    await stop();
    throw new Error(`${binary} did not start. Its log ends:\n${log.slice(-2000)}`);
  }

  await restart();
  return { uri, port, stop, restart, kill: () => end("SIGKILL") };
}

async function flagsFor(options: MongodOptions, port: number, scratch: string, logFile: string): Promise<string[]> {
  const { dbPath = join(scratch, "data"), replicaSet, auth } = options;
  await mkdir(dbPath, { recursive: true });
  const flags = ["--bind_ip=127.0.0.1", `--port=${port}`, `--dbpath=${dbPath}`, `--logpath=${logFile}`, "--logappend"];
  if (process.platform !== "win32") flags.push("--nounixsocket");
  if (replicaSet) flags.push(`--replSet=${replicaSet}`);
  if (auth) flags.push("--auth");
  if (auth && replicaSet) {
    await writeFile(join(scratch, "key"), Buffer.from(`key of ${replicaSet}`).toString("base64"), { mode: 0o600 });
    flags.push(`--keyFile=${join(scratch, "key")}`);
  }
  return flags;
}

/** A process that is told each server's id, and cleans up when its input closes: when this one dies, however it does. */
function startGuard(scratch: string): ChildProcess {
  const code = `
    const pid = Number(require("node:fs").readFileSync(0, "utf8").split(" ").pop());
    try { if (pid) process.kill(pid, "SIGKILL"); } catch {}
    require("node:fs").rmSync(${JSON.stringify(scratch)}, { recursive: true, force: true, maxRetries: 10 });`;
  const guard = spawn(process.execPath, ["-e", code], {
    cwd: scratch,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  guard.stdin?.on("error", () => {});
  return guard;
}

/** Read from the server's own log, since another server that holds the port would answer a ping too. */
async function becomesReady(server: ChildProcess, logFile: string): Promise<boolean> {
  const deadline = performance.now() + START_TIMEOUT_MS;
  while (isRunning(server) && performance.now() < deadline) {
    if ((await readFile(logFile, "utf8")).includes("Waiting for connections")) return true;
    await setTimeout(20);
  }
  return false;
}

function isRunning(server: ChildProcess): boolean {
  return server.exitCode === null && server.signalCode === null;
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
