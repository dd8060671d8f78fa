// Alerts about a whole flow, from one of its steps.
import { raiseAlert, resolveAlert } from "./alerts.ts";

export function alertFailedRun(cause: string): Promise<void> {
  return raiseAlert(flowPath(), `${flowPath()} failed: ${cause}`);
}

export function alertRecoveredRun(): Promise<void> {
  return process.env.WM_FLOW_PATH ? resolveAlert(flowPath(), `${flowPath()} works again.`) : Promise.resolve();
}

/** Within a loop or a branch, Windmill adds their names to the path. */
function flowPath(): string {
  return (process.env.WM_FLOW_PATH ?? "").split("/").slice(0, 3).join("/");
}
