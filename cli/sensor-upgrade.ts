// A sensor's flow holds a copy of the waiting loop. `fantail install` gives those in the repo the current one.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { type Flow, stepsOf } from "./openflow.ts";
import { expandSensor, type SensorFlow } from "./sensor-flow.ts";
import { includeInPushes, sensorYaml } from "./sensor-own.ts";
import { filesUnder } from "./sources.ts";

/** `own` are the files that fantail has just written itself. */
export async function upgradeSensors(repo: string, own: string[]): Promise<void> {
  const files = ["f", "u"].flatMap((top) =>
    filesUnder(join(repo, top), "flow/flow.yaml").map((file) => `${top}/${file}`),
  );
  for (const file of files.filter((each) => !own.includes(each))) {
    const before = readFileSync(join(repo, file), "utf8");
    if (!before.includes("f/fantail/sensors/judge_poke")) continue;
    const sensor = sensorIn(parse(before));
    if (!sensor) {
      console.error(`Left ${file} as it is, since its steps were changed by hand. \`fantail sensor\` makes it anew.`);
      continue;
    }
    const after = await sensorYaml(sensor);
    if (after === before) continue;
    writeFileSync(join(repo, file), after);
    console.error(`Rewrote the sensor ${file}.`);
    includeInPushes(file, sensor.sensor.script);
  }
}

/** What a flow was made from, unless it holds something that making it again would lose. */
function sensorIn(flow: Flow): SensorFlow | undefined {
  const { value, schema, ...words } = flow;
  const steps = new Map(stepsOf(flow).map((step) => [step.id, step]));
  const [poke, judge] = [steps.get("poke")?.value, steps.get("judge_poke")?.value];
  if (poke?.type !== "script" || judge?.type !== "script") return undefined;

  const fixed = (name: string): never => Reflect.get(judge.input_transforms?.[name] ?? {}, "value") as never;
  const reading = { by_exit_code: fixed("by_exit_code"), retry_exit_code: fixed("retry_exit_code") ?? undefined };
  const sensor = { script: poke.path, input_transforms: poke.input_transforms, ...reading };
  // The choices of `mode` come from the current loop. All else in the form stays.
  const properties = { ...schema?.properties, mode: { default: schema?.properties?.mode?.default ?? "reschedule" } };
  const source = { ...words, schema: { ...schema, properties }, sensor };

  const fresh = new Map(stepsOf(expandSensor(source)).map((step) => [step.id, step]));
  const hasMore = (old: object, made: object = {}): boolean =>
    Object.entries(old).some(([key, set]) => set && !(key in made));
  const isEdited = [...steps].some(
    ([id, step]) => hasMore(step, fresh.get(id)) || hasMore(step.value, fresh.get(id)?.value),
  );
  return isEdited || hasMore(value, { modules: [] }) ? undefined : source;
}
