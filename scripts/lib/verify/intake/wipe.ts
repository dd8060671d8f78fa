// A request that never got through the preprocessor stays in Windmill's database as it was sent, with the verification
// code and the caller's token. The open-source edition ignores a flow's `delete_after_secs`, so we delete those runs.
import { setTimeout } from "node:timers/promises";
import { JobService } from "windmill-client";
import { messageOf, SetupError } from "../../platform/errors.ts";
import { log, safeError } from "../../platform/secrets.ts";

const FLOW = "f/fantail/bind_carrier";
const WIPER = "f/fantail/webhooks/wipe_carrier_requests";
/** Time for the run to end, and for its caller to read the answer. */
const DELAY_S = 5;
const LOOKS_FOR_THE_END = 10;

function workspace(): string {
  return process.env.WM_WORKSPACE ?? "";
}

/** Only a run that has ended can be deleted, so another job does it. `thisRun` says that this one holds a code too. */
export async function wipeSoon(thisRun: boolean): Promise<void> {
  const requestBody = { run_id: thisRun ? process.env.WM_FLOW_JOB_ID || process.env.WM_JOB_ID : undefined };
  try {
    await JobService.runScriptByPath({ workspace: workspace(), path: WIPER, scheduledInSecs: DELAY_S, requestBody });
  } catch (error) {
    log(`${WIPER} could not be started: ${safeError(error).message}`);
  }
}

/** Deletes the arguments, results and logs of those runs, and gives their number. */
export async function wipeRequests(runId?: string): Promise<number> {
  const unread = await JobService.listCompletedJobs({
    workspace: workspace(),
    scriptPathExact: FLOW,
    args: JSON.stringify({ event: {} }),
  });
  const runs = new Set([...unread.map(({ id }) => id), ...(runId ? [await onceEnded(runId)] : [])]);
  for (const run of runs) {
    const steps = await JobService.listCompletedJobs({ workspace: workspace(), parentJob: run });
    for (const id of [...steps.map((step) => step.id), run]) {
      await JobService.deleteCompletedJob({ workspace: workspace(), id }).catch((error) => {
        throw new SetupError(
          `Run ${run} holds a verification code, and only a workspace admin can delete it: ${messageOf(error)}`,
        );
      });
    }
  }
  return runs.size;
}

async function onceEnded(id: string): Promise<string> {
  for (let look = 0; look < LOOKS_FOR_THE_END; look++) {
    const { completed } = await JobService.getCompletedJobResultMaybe({ workspace: workspace(), id });
    // Also after the last look: its caller may be reading the result.
    await setTimeout(1000);
    if (completed) break;
  }
  return id;
}
