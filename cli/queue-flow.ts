// A queue's YAML names only its scripts. This puts them into the flow that all queues share.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { type Flow, stepsOf } from "./openflow.ts";
import { FOLDER } from "./sources.ts";

/** What a queue changes in one step of the template. */
interface OwnStep {
  summary?: string;
  script: string;
  /** Types of the resources that the script takes beside invoice_store. */
  resources?: string[];
  /** Further inputs of the flow, which the script takes under the same names. */
  inputs?: string[];
}

export type QueueFlow = Omit<Flow, "value"> & { queue: Record<string, OwnStep> };

const TEMPLATE = new URL("../flows/queue.template.yaml", import.meta.url);

export function expandQueue({ queue, schema, ...words }: QueueFlow): Flow {
  const template: Flow = parse(readFileSync(TEMPLATE, "utf8"));
  for (const step of stepsOf(template)) {
    const own = queue[step.id];
    if (!own || step.value.type !== "script") continue;
    const { summary = step.summary, script, resources = [], inputs = [] } = own;
    step.summary = summary;
    step.value.path = script;
    step.value.input_transforms = {
      ...step.value.input_transforms,
      ...Object.fromEntries(resources.map((type) => [type, { type: "static", value: `$res:${FOLDER}/${type}` }])),
      ...Object.fromEntries(inputs.map((name) => [name, { type: "javascript", expr: `flow_input.${name}` }])),
    };
  }
  const ownInputs = Object.values(queue).flatMap(({ inputs = [] }) => inputs);
  const order = [...new Set([...(schema?.order ?? []), ...(template.schema?.order ?? []), ...ownInputs])];
  return { ...words, schema: { ...schema, order }, value: template.value };
}
