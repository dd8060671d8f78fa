// The parts of OpenFlow that fantail's flows use.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { expandQueue } from "./queue-flow.ts";
import { expandSensor } from "./sensor-flow.ts";

export type Transform = { type: "static"; value: unknown } | { type: "javascript"; expr: string };

export interface Stop {
  expr: string;
  skip_if_stopped?: boolean;
  error_message?: string | null;
}

export interface Retry {
  constant?: { attempts?: number; seconds?: number };
  exponential?: { attempts?: number; multiplier?: number; seconds?: number };
  retry_if?: { expr: string };
}

export interface Call {
  type: "script" | "flow";
  path: string;
  input_transforms?: Record<string, Transform>;
}

export interface ForLoop {
  type: "forloopflow";
  iterator: Transform;
  modules: Step[];
  parallel?: boolean;
  parallelism?: number | Transform;
  skip_failures?: boolean;
}

export interface WhileLoop {
  type: "whileloopflow";
  modules: Step[];
  skip_failures?: boolean;
}

export interface BranchOne {
  type: "branchone";
  branches: { expr: string; modules: Step[] }[];
  default: Step[];
}

export interface BranchAll {
  type: "branchall";
  branches: { skip_failure?: boolean; modules: Step[] }[];
  parallel?: boolean;
}

export interface Step {
  id: string;
  summary?: string;
  value: Call | ForLoop | WhileLoop | BranchOne | BranchAll | { type: "identity" };
  skip_if?: { expr: string };
  retry?: Retry;
  continue_on_error?: boolean;
  stop_after_if?: Stop;
  stop_after_all_iters_if?: Stop;
  sleep?: Transform;
  suspend?: { required_events: number; timeout: number; continue_on_disapprove_timeout: boolean };
  timeout?: Transform;
}

export interface Property {
  type?: string;
  description?: string;
  default?: unknown;
  properties?: Record<string, Property>;
  [keyword: string]: unknown;
}

export interface Schema {
  order?: string[];
  properties?: Record<string, Property>;
  required?: string[];
}

export interface Flow {
  summary?: string;
  description?: string;
  schema?: Schema;
  value: { modules: Step[]; preprocessor_module?: Step; failure_module?: Step };
}

export function readFlow(file: string): Flow {
  const source = parse(readFileSync(file, "utf8"));
  return "queue" in source ? expandQueue(source) : expandSensor(source);
}

/** Every step of a flow, at any depth, in the order written. */
export function stepsOf({ value }: Flow): Step[] {
  return [value.preprocessor_module ?? [], value.modules, value.failure_module ?? []].flat().flatMap(withInnerSteps);
}

function withInnerSteps(step: Step): Step[] {
  const { value } = step;
  const inner = [
    ...("modules" in value ? value.modules : []),
    ...("branches" in value ? value.branches.flatMap((branch) => branch.modules) : []),
    ...("default" in value ? value.default : []),
  ];
  return [step, ...inner.flatMap(withInnerSteps)];
}
