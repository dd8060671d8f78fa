// CPU time, as Linux counts it.
import { readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { setTimeout } from "node:timers/promises";

const TICKS_A_SECOND = 100;

/** CPU seconds that are spent in a minute, over a window: by the whole machine, or by processes and those under them. */
export async function cpuPerMinute(seconds: number, pids?: number[]): Promise<number> {
  const spent = (): number => (pids ? pids.reduce((sum, pid) => sum + spentUnder(pid), 0) : spentByMachine());
  const before = spent();
  await setTimeout(seconds * 1000);
  return ((spent() - before) * 60) / seconds;
}

function spentByMachine(): number {
  return cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0) / 1000;
}

function spentUnder(pid: number): number {
  try {
    // Its own user and system time, then those of its children that have ended.
    const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ").slice(11, 15) ?? [];
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
    );
    const own = ticks.reduce((sum, count) => sum + Number(count), 0) / TICKS_A_SECOND;
    return children.reduce((sum, child) => sum + spentUnder(Number(child)), own);
  } catch {
    // It has just ended, and counts with its parent's children.
    return 0;
  }
}
