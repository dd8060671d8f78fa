import { cpus } from "node:os";
import { setTimeout } from "node:timers/promises";

/** The CPU seconds that the whole machine spends in a minute, so that a server's database and jobs count too. */
export async function cpuPerMinute(seconds: number): Promise<number> {
  const busyMs = (): number => cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0);
  const before = busyMs();
  await setTimeout(seconds * 1000);
  return ((busyMs() - before) / 1000) * (60 / seconds);
}
