// The flow of a sensor that pokes with a user's own script.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, matchesGlob } from "node:path";
import { parseDocument } from "yaml";
import { ownScriptInputs } from "../scripts/lib/sensor/inputs.ts";
import { completeSchema } from "./build/flow-schema.ts";
import { spelledOut } from "./build/spell-out.ts";
import { yaml } from "./build/tree.ts";
import type { Call, Step } from "./openflow.ts";
import { expandSensor, type SensorFlow } from "./sensor-flow.ts";
import { withPlaceholdersFilled } from "./sensor-placeholders.ts";

/** A script's parameter of one of these names keeps the input, and the loop does without. */
const GIVING_WAY = ["date", "timezone", "offset", "late_after", ...Object.keys(ownScriptInputs)];

export async function sensorYaml(source: SensorFlow): Promise<string> {
  const given = Object.entries(source.sensor.input_transforms ?? {});
  const input_transforms = Object.fromEntries(given.map(([name, bound]) => [name, withPlaceholdersFilled(bound)]));
  const flow = expandSensor({ ...source, sensor: { ...source.sensor, input_transforms } });

  const { input_transforms: begin = {} } = (flow.value.modules[0] as Step).value as Call;
  for (const name of GIVING_WAY) {
    const bound = input_transforms[name];
    if (bound?.type === "javascript" && bound.expr.includes(`flow_input.${name}`)) delete begin[name];
    else begin[name] = { type: "javascript", expr: `flow_input.${name}` };
  }
  begin.own_script = { type: "static", value: true };
  const order = [...new Set([...(flow.schema?.order ?? []), ...Object.keys(ownScriptInputs)])];
  const whole = spelledOut({ ...flow, schema: { ...flow.schema, order } });
  return yaml({ ...whole, schema: await completeSchema(whole) });
}

/** The wmill.yaml that `fantail install` writes covers only fantail's own folder. */
export function includeInPushes(flowFile: string, script: string): void {
  if (!existsSync("wmill.yaml")) return;
  const document = parseDocument(readFileSync("wmill.yaml", "utf8"));
  const includes: string[] = document.toJS()?.includes ?? [];
  const patterns = { [`${script}.script.yaml`]: `${script}.*`, [flowFile]: `${dirname(flowFile)}/**` };
  const missing = Object.entries(patterns)
    .filter(([file]) => includes.length > 0 && !includes.some((pattern) => matchesGlob(file, pattern)))
    .map(([, pattern]) => pattern);
  if (missing.length === 0) return;
  for (const pattern of missing) document.addIn(["includes"], pattern);
  writeFileSync("wmill.yaml", document.toString({ lineWidth: 0 }));
  console.error(`Added to includes in wmill.yaml, so that a push deploys them: ${missing.join(", ")}`);
}
