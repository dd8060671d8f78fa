// A scratch Airflow on loopback, in which deferrable FileSensors wait for files that never come.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { freePort } from "../cli/server.ts";
import { cpuPerMinute } from "./cpu.ts";
import { inScratchFolder, timed } from "./row.ts";

export const AIRFLOW = process.env.FANTAIL_BENCH_AIRFLOW;
export const NO_AIRFLOW = "Install apache-airflow==3.1.8 in a venv, and set FANTAIL_BENCH_AIRFLOW to its bin/airflow.";

const COMPONENTS = ["api-server", "dag-processor", "scheduler --skip-serve-logs", "triggerer --skip-serve-logs"];
const START_UP_SECONDS = 60;
const COUNT_DEFERRED = `import sqlite3, sys
print(sqlite3.connect(sys.argv[1], timeout=60).execute("select count(*) from task_instance where state = 'deferred'").fetchone()[0])`;

/** CPU seconds of Airflow's processes for each sensor-minute, above what they spend with the DAG paused. */
export function airflowCpu(airflow: string, sensors: number, interval: number, seconds: number): Promise<number> {
  return inScratchFolder(async (home) => {
    await mkdir(join(home, "dags"));
    await writeFile(join(home, "dags", "waits.py"), dagOf(sensors, interval));
    const settings = await settingsFor(home);
    const command = (words: string): string[] => [...settings, airflow, ...words.split(" ")];
    const deferred = async (): Promise<number> =>
      Number((await timed(join(dirname(airflow), "python"), ["-c", COUNT_DEFERRED, join(home, "airflow.db")])).output);

    await timed("env", command("db migrate"));
    await timed("env", command("dags reserialize"));
    const running = COMPONENTS.map((words) => spawn("env", command(words), { stdio: "ignore", detached: true }));
    const ended = Promise.all(running.map((child) => once(child, "exit")));
    const pids = running.map(({ pid }) => pid as number);
    try {
      await setTimeout(START_UP_SECONDS * 1000);
      const idle = await cpuPerMinute(seconds, pids);
      await timed("env", command("dags unpause --yes waits"));
      const giveUpAt = Date.now() + (120 + 10 * sensors) * 1000;
      while ((await deferred()) < sensors) {
        if (Date.now() > giveUpAt) throw new Error(`Only ${await deferred()} of Airflow's sensors were deferred`);
        await setTimeout(2000);
      }
      await setTimeout(10_000);
      const waiting = await cpuPerMinute(seconds, pids);
      if ((await deferred()) < sensors || running.some(({ exitCode }) => exitCode !== null)) {
        throw new Error("Airflow's sensors did not all go on waiting");
      }
      return (waiting - idle) / sensors;
    } finally {
      for (const { pid, exitCode } of running) if (pid && exitCode === null) process.kill(-pid, "SIGKILL");
      await ended;
    }
  });
}

function dagOf(sensors: number, interval: number): string {
  return `from datetime import datetime
from airflow.providers.standard.sensors.filesystem import FileSensor
from airflow.sdk import DAG

with DAG("waits", schedule="@once", start_date=datetime(2024, 1, 1), max_active_tasks=${sensors}):
    for n in range(${sensors}):
        FileSensor(task_id=f"wait_{n}", filepath=f"{n}.csv", deferrable=True, poke_interval=${interval})
`;
}

async function settingsFor(home: string): Promise<string[]> {
  const port = await freePort();
  return Object.entries({
    AIRFLOW_HOME: home,
    AIRFLOW_CONN_FS_DEFAULT: JSON.stringify({ conn_type: "fs", extra: { path: home } }),
    AIRFLOW__API__HOST: "127.0.0.1",
    AIRFLOW__API__PORT: port,
    AIRFLOW__API__WORKERS: 1,
    AIRFLOW__API_AUTH__JWT_SECRET: crypto.randomUUID().repeat(2),
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: `http://127.0.0.1:${port}/execution/`,
    AIRFLOW__CORE__LOAD_EXAMPLES: false,
    AIRFLOW__CORE__PARALLELISM: 2,
    NO_PROXY: "127.0.0.1",
  }).map(([name, value]) => `${name}=${value}`);
}
