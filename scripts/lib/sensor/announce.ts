// Tells others how a wait goes: the team of a late or failed sensor, and the sensors that are joined with it.
import { createHash } from "node:crypto";
import { raiseAlert, resolveAlert } from "../platform/alerts.ts";
import { messageOf } from "../platform/errors.ts";
import { log } from "../platform/secrets.ts";
import { storedArgs } from "../platform/windmill.ts";
import { unlessOutage } from "./deferral.ts";
import { failureAt, joinAround, leaveFailure } from "./join.ts";
import { afterPoke, duration, type Poke } from "./rules.ts";
import { type KeptWait, subjectOf } from "./state.ts";
import { wakeExactly } from "./wake.ts";

/** The waiting rules, and what follows from them outside the sensor. */
export async function judged(before: KeptWait, poke: Poke, now: number): Promise<KeptWait> {
  const wait = { ...before, ...afterPoke(before, poke, now, Math.random()) };
  const other = wait.status === "waiting" && (await failureAt(wait.join).catch(unlessOutage));
  if (other) return { ...wait, status: "failed", error: other };
  if (wait.late && !before.late) {
    // With the weekday in it, a daily sensor that is late again a little less than a day later is not passed over.
    const cause = `${await causeName(wait.flow)} is late (${new Date(now).getUTCDay()})`;
    const waited = duration((now - wait.started_at) / 1000);
    await raiseAlert(
      cause,
      `${wait.flow} is late: it has waited ${waited} for ${subjectOf(wait)}, and goes on waiting.`,
    );
  }
  return wait;
}

/** Never throws, so that the sensor ends with its own error. `wait` is missing if it never began. */
export async function announceFailure(error: { name: string; message: string }, wait?: KeptWait): Promise<void> {
  const flow = process.env.WM_FLOW_PATH ?? "";
  try {
    const join = wait ? wait.join : await joinAround(process.env.WM_FLOW_JOB_ID);
    if (await failureAt(join)) return;
    if (join) await leaveFailure(join, error).then(() => wakeExactly(join));
    // The message may quote what a user's script printed, which does not belong in a chat.
    const subject = wait ? ` while waiting for ${subjectOf(wait)}` : "";
    await raiseAlert(await causeName(flow), `${flow} failed with ${error.name}${subject}.`);
  } catch (problem) {
    log(`Nobody was told of the failure: ${messageOf(problem)}`);
  }
}

export async function announceReady(wait: KeptWait): Promise<void> {
  await resolveAlert(await causeName(wait.flow), `${wait.flow} has recovered: ${subjectOf(wait)} is ready.`);
}

/** The same sensor has the same name on every date, so a backfill that goes wrong raises one alert. */
async function causeName(flow: string): Promise<string> {
  const { date: _, ...args } = await storedArgs(process.env.WM_ROOT_FLOW_JOB_ID).catch(() => ({ date: null }));
  const sorted = Object.entries(args).sort(([a], [b]) => a.localeCompare(b));
  return `${flow} ${createHash("sha256").update(JSON.stringify(sorted)).digest("hex").slice(0, 8)}`;
}
