// Runs a real server as a child process, which never outlives this one.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { chown, mkdtemp, open, readFile, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";

export interface ServerOptions {
  binary: string;
  /** Sets up the server's temporary folder, and gives the flags that keep it on loopback. */
  prepare(scratch: string): string[] | Promise<string[]>;
  /** What it prints once it listens. Another server that holds the port would answer a ping too. */
  ready: string;
  /** The signal that ends it at once, with any processes of its own. */
  killSignal?: NodeJS.Signals;
  /** Its data outlives it, so `stop` shuts it down cleanly. */
  keepsData?: boolean;
  /** The user to run as, for a server that refuses root. */
  uid?: number;
}

export interface Server {
  /** Ends the server and removes its temporary folder. */
  stop(): Promise<void>;
  /** Ends the server as a crash would, keeping its data. */
  kill(): Promise<void>;
  /** Starts it again on the same port and data, first shutting it down cleanly if it is running. */
  restart(): Promise<void>;
}

const START_TIMEOUT_MS = 120_000;

export async function startServer(options: ServerOptions): Promise<Server> {
  const { binary, uid, killSignal = "SIGKILL" } = options;
  const scratch = await mkdtemp(join(tmpdir(), `fantail-${basename(binary)}-`));
  const guard = startGuard(scratch);
  if (uid) await chown(scratch, uid, uid);
  const logFile = join(scratch, "server.log");
  const flags = await options.prepare(scratch);
  let server: ChildProcess | undefined;

  async function end(signal: NodeJS.Signals): Promise<void> {
    if (!server || !isRunning(server)) return;
    server.kill(signal);
    await once(server, "exit");
  }

  async function stop(): Promise<void> {
    await end(options.keepsData ? "SIGTERM" : killSignal);
    await rm(scratch, { recursive: true, force: true, maxRetries: 10 });
    guard.kill();
  }

  async function restart(): Promise<void> {
    await end("SIGTERM");
    const log = await open(logFile, "w");
    server = spawn(binary, flags, { cwd: scratch, uid, gid: uid, stdio: ["ignore", log.fd, log.fd] });
    await once(server, "spawn").finally(() => log.close());
    guard.stdin?.write(` ${server.pid}`);
    server.on("exit", () => guard.stdin?.write(" none"));
    if (await becomesReady(server, logFile, options.ready)) return;
    const printed = await readFile(logFile, "utf8");
    await stop();
    throw new Error(`${binary} did not start. Its log ends:\n${printed.slice(-2000)}`);
  }

  await restart();
  return { stop, restart, kill: () => end(killSignal) };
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

async function becomesReady(server: ChildProcess, logFile: string, ready: string): Promise<boolean> {
  const deadline = performance.now() + START_TIMEOUT_MS;
  while (isRunning(server) && performance.now() < deadline) {
    if ((await readFile(logFile, "utf8")).includes(ready)) return true;
    await setTimeout(20);
  }
  return false;
}

function isRunning(server: ChildProcess): boolean {
  return server.exitCode === null && server.signalCode === null;
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
