// What deferred sensors cost on a real Windmill while they wait, and what they do to everything else.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { AIRFLOW, airflowCpu, NO_AIRFLOW } from "../airflow.ts";
import { cpuPerMinute } from "../cpu.ts";
import { hasWindmill, NO_WINDMILL, onWindmill, type Windmill } from "../engines.ts";
import { inScratchFolder } from "../row.ts";
import { median, type NotedRow, shown } from "../table.ts";

const MANY = Number(process.env.FANTAIL_BENCH_SENSORS || 1000);
/** Airflow takes seconds to start each task, so the two are compared at this size. */
const FEW = Math.ceil(MANY / 10);
const [INTERVAL, WINDOW] = [60, 120];
const [PROBES, LANDINGS] = [120, 10];

interface Done {
  id: string;
  job_kind: string;
  script_path: string;
  created_at: string;
  started_at: string;
  duration_ms: number;
  success: boolean;
}

export async function deferred(): Promise<NotedRow[]> {
  if (!hasWindmill) return [{ work: "Deferred sensors", beside: "", skipped: NO_WINDMILL }];
  const { cpu, rows } = await onWindmill((windmill) => inScratchFolder((root) => measure(windmill, root)));
  const work = `CPU for a deferred sensor-minute, with ${FEW} waiting at ${INTERVAL} s`;
  const beside = "Airflow's deferrable FileSensor";
  if (!AIRFLOW) return [...rows, { work, beside, skipped: NO_AIRFLOW }];
  const theirs = await airflowCpu(AIRFLOW, FEW, INTERVAL, WINDOW);
  const figures = {
    ours: { value: cpu * 1000, unit: "ms above idle, on the whole machine" },
    theirs: { value: theirs * 1000, unit: "ms above idle, in its own processes" },
  };
  // Noise can put either below idle.
  const met = theirs > 0 && cpu <= theirs / 2;
  return [...rows, { work, beside, ...figures, ratio: cpu / theirs, target: "half of it at most", met }];
}

async function measure(windmill: Windmill, root: string): Promise<{ cpu: number; rows: NotedRow[] }> {
  const resources = { "f/fantail/file_root": { path: root } };
  const doneSince = (time: number, filter = ""): Promise<Done[]> =>
    windmill.call("GET", `jobs/completed/list?started_after=${new Date(time).toISOString()}&per_page=10000${filter}`);

  // The first runs install and bundle the scripts.
  const once = { path: "absent.csv", timeout: 0, soft_fail: true };
  await windmill.run("wait_for_file", once, resources);
  let began = Date.now();
  for (let run = 0; run < 5; run++) await windmill.run("wait_for_file", once, resources);
  const pokes = await doneSince(began, "&script_path_exact=f/fantail/sensors/poke_file");
  const pokeMs = median(pokes.map(({ duration_ms }) => duration_ms));

  const path = "f/fantail/unrelated";
  await windmill.call("POST", "scripts/create", {
    path,
    summary: "",
    description: "",
    content: "true",
    language: "bash",
  });
  /** Over a whole interval, so that some meet the poller's round. */
  const unrelatedWaits = async (): Promise<number[]> => {
    const since = Date.now();
    for (let probe = 0; probe < PROBES; probe++) {
      await windmill.call("POST", `jobs/run/p/${path}`, {});
      await setTimeout(((INTERVAL * 1000) / PROBES) * (0.6 + Math.random()));
    }
    const jobs = await doneSince(since, `&script_path_exact=${path}`);
    return jobs.map((job) => Date.parse(job.started_at) - Date.parse(job.created_at));
  };

  const ids: string[] = [];
  const fillTo = async (count: number): Promise<void> => {
    while (ids.length < count) {
      const args = { path: `${ids.length}.csv`, mode: "deferred", poke_interval: INTERVAL, stable_for: 0 };
      ids.push(await windmill.call("POST", "jobs/run/f/f/fantail/wait_for_file", args));
    }
    const giveUpAt = Date.now() + (60 + 5 * count) * 1000;
    while ((await windmill.call("GET", "jobs/queue/list?suspended=true&per_page=10000")).length < count) {
      if (Date.now() > giveUpAt) throw new Error(`Not all of ${count} sensors were suspended`);
      await setTimeout(2000);
    }
  };

  const [idleWaits, idleCpu] = [await unrelatedWaits(), await cpuPerMinute(INTERVAL)];
  await fillTo(FEW);
  const cpu = ((await cpuPerMinute(WINDOW)) - idleCpu) / FEW;
  await fillTo(MANY);
  began = Date.now();
  const manyCpu = ((await cpuPerMinute(INTERVAL)) - idleCpu) / MANY;
  const land = async (id: string, index: number): Promise<{ landedAt: number; endedAt: number }> => {
    await setTimeout((index * INTERVAL * 1000) / LANDINGS);
    writeFileSync(join(root, `${ids.indexOf(id)}.csv`), "id\n1\n");
    const landedAt = Date.now();
    const ended = (): Promise<{ completed: boolean; result?: { status: string } }> =>
      windmill.call("GET", `jobs_u/completed/get_result_maybe/${id}`);
    while (!(await ended()).completed && Date.now() < landedAt + 3 * INTERVAL * 1000) await setTimeout(500);
    if ((await ended()).result?.status !== "ready") throw new Error("A sensor did not end ready after its file landed");
    return { landedAt, endedAt: Date.now() };
  };
  const [busyWaits, landings] = await Promise.all([unrelatedWaits(), Promise.all(ids.slice(-LANDINGS).map(land))]);

  const rounds = await doneSince(began, `&args=${encodeURIComponent('{"poller":{}}')}`);
  if (rounds.length === 0 || rounds.some(({ success }) => !success))
    throw new Error("The poller did not run as it should");
  const roundMs = rounds.reduce((sum, { duration_ms }) => sum + duration_ms, 0) / rounds.length;
  const workerMs = (roundMs * (60 / INTERVAL)) / MANY;
  // Only a round can have resumed a sensor, so it was the last that began before the sensor ended.
  const starts = rounds.map(({ started_at }) => Date.parse(started_at));
  const delays = landings.map(
    ({ landedAt, endedAt }) => (Math.max(...starts.filter((at) => at < endedAt)) - landedAt) / 1000,
  );
  const endings = landings.map(({ landedAt, endedAt }, at) => (endedAt - landedAt) / 1000 - (delays[at] ?? 0));

  const [idle, busy, slowest] = [median(idleWaits), median(busyWaits), Math.max(...delays)];
  const waiting = `with ${shown(MANY)} deferred sensors waiting`;
  return {
    cpu,
    rows: [
      {
        work: `Worker time for a sensor-minute, ${waiting}`,
        beside: "one poke's job",
        ours: { value: workerMs, unit: "ms" },
        theirs: { value: pokeMs, unit: "ms" },
        ratio: workerMs / pokeMs,
        target: "a tenth of it at most",
        met: workerMs <= pokeMs / 10,
        notes: [`a round takes ${shown(roundMs)} ms; CPU above idle is ${shown(manyCpu * 1000)} ms a sensor-minute`],
      },
      {
        work: `An unrelated job's wait for a worker, ${waiting}`,
        beside: "on the idle server",
        ours: { value: busy, unit: `ms (median of ${busyWaits.length})` },
        theirs: { value: idle, unit: "ms" },
        ratio: busy / idle,
        target: "1.5 times that at most, which is the noise",
        met: busy <= 1.5 * idle,
        notes: [`at worst ${shown(Math.max(...busyWaits))} ms, and idle ${shown(Math.max(...idleWaits))} ms`],
      },
      {
        work: `From a file's landing to the round that notices it, ${waiting}`,
        beside: "the interval",
        ours: { value: slowest, unit: `s at worst, of ${delays.length}` },
        theirs: { value: INTERVAL, unit: "s" },
        ratio: slowest / INTERVAL,
        target: "the interval at most",
        met: slowest <= INTERVAL,
        notes: [`median ${shown(median(delays))} s; the run ends ${shown(Math.max(...endings))} s later at most`],
      },
    ],
  };
}
