// A sensor's YAML names only its check. This puts the check inside the waiting loop that all sensors share.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { type Flow, stepsOf, type Transform } from "./openflow.ts";

export interface Sensor {
  /** The path of the script that pokes. */
  script: string;
  input_transforms?: Record<string, Transform>;
  /** Set for a script that answers with its exit code, as Bash does. */
  by_exit_code?: boolean;
  retry_exit_code?: number;
}

export type SensorFlow = Omit<Flow, "value"> & { sensor: Sensor };

const TEMPLATE = new URL("../flows/sensor.template.yaml", import.meta.url);

export function expandSensor(source: Flow | SensorFlow): Flow {
  if (!("sensor" in source)) return source;
  const { sensor, schema, ...words } = source;
  const { script, input_transforms = {}, ...reading } = sensor;
  const loop: Flow = parse(readFileSync(TEMPLATE, "utf8"));
  for (const { id, value } of stepsOf(loop)) {
    if (value.type !== "script") continue;
    if (id === "poke") Object.assign(value, { path: script, input_transforms });
    if (id === "judge_poke") Object.assign(value.input_transforms ?? {}, asStatic(reading));
  }
  const order = [...new Set([...(schema?.order ?? []), ...(loop.schema?.order ?? [])])];
  return { ...words, schema: { ...schema, order }, value: loop.value };
}

function asStatic(values: object): Record<string, Transform> {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, { type: "static", value }]));
}
