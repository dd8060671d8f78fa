import { flag } from "../lib/platform/fields.ts";
import { defineForm } from "../lib/platform/form.ts";
import { flowField } from "../lib/platform/runs.ts";
import { verbatim } from "../lib/platform/verbatim.ts";
import { runCheck } from "../lib/sensor/poke.ts";
import type { Poke } from "../lib/sensor/rules.ts";
import { checkFlow } from "../lib/sources/flows/check.ts";

export const form = defineForm({
  summary: "Step: look for a flow's run",
  description: "Says how a flow's latest run for a date went. wait_for_flow repeats it.",
  input: {
    flow: verbatim(flowField("The flow to wait for, such as f/team/daily_sales")),
    wait_for_rerun: flag("Go on waiting if its run failed or was skipped, or the flow is not deployed yet"),
  },
});

export async function main(flow: string, wait_for_rerun: boolean = false): Promise<Poke> {
  return runCheck(form, { flow, wait_for_rerun }, { check: checkFlow });
}
