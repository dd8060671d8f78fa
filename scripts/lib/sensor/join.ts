// Windmill lets every parallel branch run to its end. So when one of the sensors that join_sensors will join fails,
// it leaves word in the flow around them and wakes the others, which then fail too.
import { jobById } from "../platform/runs.ts";
import { api } from "../platform/windmill.ts";
import type { Wait } from "./rules.ts";

interface FlowJob {
  flow_status?: { step: number };
  raw_flow?: { modules: { value: { type: string; path?: string } }[] };
}

const JOIN_SCRIPT = "f/fantail/sensors/join_sensors";

/** The name of the join that a sensor's branch leads to: the id of the flow around it, and a key in that flow's state. */
export async function joinAround(sensor: string | undefined): Promise<string | undefined> {
  if (!sensor || sensor === process.env.WM_ROOT_JOB_ID) return undefined;
  const branch = (await jobById(sensor)).parent_job;
  const around = branch && branch !== process.env.WM_ROOT_JOB_ID && (await jobById(branch)).parent_job;
  if (!around) return undefined;
  const { flow_status, raw_flow } = await jobById<FlowJob>(around);
  const [branches, next] = raw_flow?.modules.slice(flow_status?.step) ?? [];
  const isJoined = branches?.value.type === "branchall" && next?.value.path === JOIN_SCRIPT;
  return isJoined ? `${around}/fantail_failed_${flow_status?.step}` : undefined;
}

export async function failureAt(join: string | undefined): Promise<Wait["error"]> {
  return (join && (await api<Wait["error"] | null>(`jobs/flow/user_states/${join}`))) || undefined;
}

export async function leaveFailure(join: string, error: Wait["error"]): Promise<void> {
  await api(`jobs/flow/user_states/${join}`, { method: "post", json: error });
}
