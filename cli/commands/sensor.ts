import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { parseArgs } from "node:util";
import { transformSync } from "esbuild";
import { parse } from "yaml";
import * as z from "zod";
import { InputError } from "../../scripts/lib/script/errors.ts";
import { readInput } from "../../scripts/lib/script/input.ts";
import { sensorInputs } from "../../scripts/lib/sensor/inputs.ts";
import { completeSchema } from "../build/flow-schema.ts";
import { spelledOut } from "../build/spell-out.ts";
import { yaml } from "../build/tree.ts";
import type { Property, Transform } from "../openflow.ts";
import { find, WORKSPACE_PATH } from "../runner/catalog.ts";
import { expandSensor, type SensorFlow } from "../sensor-flow.ts";
import { type Parameter, parametersOf, resourceTypeOf } from "../signature.ts";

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

/** Inputs that the waiting loop has itself. */
const TAKEN_NAMES = [...Object.keys(sensorInputs), "iter", "iter_parent"];

const JSON_TYPES: Record<string, string> = {
  int: "integer",
  float: "number",
  bool: "boolean",
  str: "string",
  list: "array",
};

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
  const flow = spelledOut(expandSensor(full));

  const file = flowFile(path);
  if (existsSync(file) && !readFileSync(file, "utf8").includes("id: judge_poke")) {
    throw new InputError("--flow", `${file} exists and is not a sensor. Choose another path`);
  }
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, yaml({ ...flow, schema: await completeSchema(flow) }));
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

/** Each parameter that the YAML does not bind becomes an input of the flow. */
function withScriptsInputs(written: SensorFlow, retryExitCode: number | undefined): SensorFlow {
  const { script, input_transforms = {}, retry_exit_code = retryExitCode } = written.sensor;
  const { file } = find(script, "script");
  const by_exit_code = file.endsWith(".sh");
  if (retry_exit_code !== undefined && !by_exit_code)
    throw new InputError("retry_exit_code", "is for Bash scripts only");

  const help = helpOf(file);
  const parameters = parametersOf(file, "main");
  const names = parameters.map(({ name }) => name);
  const stray = Object.keys(input_transforms).find((name) => !names.includes(name));
  if (stray) throw new InputError(stray, `is no parameter of ${script}, which has: ${names.join(", ") || "none"}`);
  const unbound = parameters.filter(({ name }) => !(name in input_transforms));
  // As an input that is left out, it would arrive as null in place of that default.
  const computed = unbound.filter((parameter) => hasComputedDefault(file, parameter));
  for (const { name } of computed) {
    console.error(`${name} keeps its default, and is no input of the flow: Windmill reads only a literal default.`);
  }
  const inputs = unbound
    .filter((parameter) => !computed.includes(parameter))
    .map((parameter) => ({
      parameter,
      name: TAKEN_NAMES.includes(parameter.name) ? `check_${parameter.name}` : parameter.name,
    }));
  const bound = inputs.map(({ parameter, name }): [string, Transform] => [
    parameter.name,
    { type: "javascript", expr: `flow_input.${name}${ifLeftOut(parameter, name)}` },
  ]);
  const properties = {
    ...Object.fromEntries(
      inputs.map(({ parameter, name }) => [name, { ...propertyOf(parameter), ...help[parameter.name] }]),
    ),
    ...written.schema?.properties,
  };
  const required = inputs.filter(({ parameter }) => !parameter.has_default).map(({ name }) => name);
  return {
    summary: `Wait until ${script} is ready`,
    description: "Made by fantail sensor. Run that again after changing the script's parameters or upgrading fantail.",
    ...written,
    schema: { order: Object.keys(properties), required, ...written.schema, properties },
    sensor: {
      script,
      input_transforms: { ...Object.fromEntries(bound), ...input_transforms },
      by_exit_code,
      retry_exit_code,
    },
  };
}

/** Windmill hands on an input that a schedule or a webhook left out as null, which overrides the script's default. */
function ifLeftOut(parameter: Parameter, name: string): string {
  if (!parameter.has_default) return ` ?? (() => { throw new Error("${name} is required") })()`;
  return parameter.default == null ? "" : ` ?? ${JSON.stringify(parameter.default)}`;
}

/** Windmill's parser gives the same for `n = 60 * 60` as for `n?: number`. */
function hasComputedDefault(file: string, parameter: Parameter): boolean {
  if (!file.endsWith(".ts") || !parameter.has_default || parameter.default != null) return false;
  const { code } = transformSync(readFileSync(file, "utf8"), { loader: "ts", minifyWhitespace: true });
  const assigned = new RegExp(`[(,]${parameter.name.replaceAll("$", "\\$")}=(?![=>]|null\\b|void 0)`);
  return assigned.test(code.slice(code.search(/\bfunction main\(/)).split("){")[0] ?? "");
}

function propertyOf(parameter: Parameter): Property {
  const kind = typeof parameter.typ === "string" ? parameter.typ : (Object.keys(parameter.typ)[0] ?? "");
  const resource = resourceTypeOf(parameter);
  const format = resource && `resource-${resource}`;
  return { type: JSON_TYPES[kind] ?? "object", description: "", default: parameter.default ?? undefined, format };
}

/** The script's own form, where it has been synced. */
function helpOf(scriptFile: string): Record<string, Property> {
  const metadata = scriptFile.replace(/\.\w+$/, ".script.yaml");
  return (existsSync(metadata) && parse(readFileSync(metadata, "utf8"))?.schema?.properties) || {};
}

function flowFile(path: string): string {
  const nonDotted = existsSync("wmill.yaml") && parse(readFileSync("wmill.yaml", "utf8"))?.nonDottedPaths;
  return `${path}${nonDotted ? "__flow" : ".flow"}/flow.yaml`;
}
