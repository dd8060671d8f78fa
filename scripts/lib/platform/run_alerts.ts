// Alerts about a whole flow, from one of its steps.
import { raiseAlert, resolveAlert } from "./alerts.ts";
import { messageOf } from "./errors.ts";

export function alertFailedRun(cause: string): Promise<void> {
  return raiseAlert(flowPath(), `${flowPath()} failed: ${cause}`);
}

export function alertRecoveredRun(): Promise<void> {
  return process.env.WM_FLOW_PATH ? resolveAlert(flowPath(), `${flowPath()} works again.`) : Promise.resolve();
}

/** For a flow that many schedules share: `subject` tells this one's work from theirs, and is alike on every date. */
export async function alerting<Result>(subject: string, work: () => Promise<Result>): Promise<Result> {
  if (!process.env.WM_FLOW_PATH) return work();
  const cause = `${flowPath()} for ${subject}`;
  try {
    const result = await work();
    await resolveAlert(cause, `${cause} works again.`);
    return result;
  } catch (error) {
    await raiseAlert(cause, `${cause} failed: ${messageOf(error)}`);
    throw error;
  }
}

/** Within a loop or a branch, Windmill adds their names to the path. */
function flowPath(): string {
  return (process.env.WM_FLOW_PATH ?? "").split("/").slice(0, 3).join("/");
}
