import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { parseArgs } from "node:util";
import { parse } from "yaml";
import * as z from "zod";
import { InputError } from "../../scripts/lib/platform/errors.ts";
import { readInput } from "../../scripts/lib/platform/input.ts";
import { WORKSPACE_PATH } from "../runner/catalog.ts";
import type { SensorFlow } from "../sensor-flow.ts";
import { withScriptsInputs } from "../sensor-inputs.ts";
import { includeInPushes, sensorYaml } from "../sensor-own.ts";

const options = z.object({
  retry_exit_code: z.number().int().min(1).max(255).optional(),
  flow: z.string().regex(WORKSPACE_PATH, "must be a path such as f/team/wait_for_export").optional(),
});

const transform = z.discriminatedUnion(
  "type",
  [
    z.strictObject({ type: z.literal("static"), value: z.unknown() }),
    z.strictObject({ type: z.literal("javascript"), expr: z.string() }),
  ],
  { error: "must be { type: static, value: ... } or { type: javascript, expr: ... }" },
);

/** Strict, since a misspelt key would leave the script's default in force, and make the sensor ready too soon. */
const sensorFile = z.strictObject({
  summary: z.string().optional(),
  description: z.string().optional(),
  schema: z.looseObject({}).optional(),
  sensor: z.strictObject({
    script: z.string(),
    input_transforms: z.record(z.string(), transform).optional(),
    retry_exit_code: options.shape.retry_exit_code,
  }),
});

export async function sensor(argv: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args: argv,
    allowPositionals: true,
    options: { "retry-exit-code": { type: "string" }, flow: { type: "string" } },
  });
  const [source, ...others] = positionals;
  if (!source || others.length > 0) throw new InputError("SCRIPT", "name one script, such as f/team/export_done.sh");
  const asked = readInput(options, { retry_exit_code: values["retry-exit-code"], flow: values.flow });

  const written = /\.ya?ml$/.test(source) ? readSensor(source) : { sensor: { script: scriptPath(source) } };
  const full = withScriptsInputs(written, asked.retry_exit_code);
  const path = asked.flow ?? `${full.sensor.script}_sensor`;

  const file = flowFile(path);
  if (existsSync(file) && !readFileSync(file, "utf8").includes("id: judge_poke")) {
    throw new InputError("--flow", `${file} exists and is not a sensor. Choose another path`);
  }
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, await sensorYaml(full));
  includeInPushes(file, full.sensor.script);
  console.error(`Wrote ${file}. Try it with: npx fantail run ${path}`);
}

function scriptPath(file: string): string {
  const path = relative(".", file.replaceAll("\\", "/"))
    .replaceAll("\\", "/")
    .replace(/\.(sh|py|ts)$/, "");
  if (!WORKSPACE_PATH.test(path) && existsSync(file)) {
    throw new InputError(file, "run this at the top of your workspace repo, on a script under f/ or u/");
  }
  return path;
}

function readSensor(file: string): SensorFlow {
  const read = sensorFile.safeParse(parse(readFileSync(file, "utf8")));
  if (!read.success) throw new InputError(file, z.prettifyError(read.error));
  return read.data as SensorFlow;
}

function flowFile(path: string): string {
  const nonDotted = existsSync("wmill.yaml") && parse(readFileSync("wmill.yaml", "utf8"))?.nonDottedPaths;
  return `${path}${nonDotted ? "__flow" : ".flow"}/flow.yaml`;
}
