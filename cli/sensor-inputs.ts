// Turns the parameters of a user's script into the inputs of its sensor's flow.
import { existsSync, readFileSync } from "node:fs";
import { transformSync } from "esbuild";
import { parse } from "yaml";
import { InputError } from "../scripts/lib/platform/errors.ts";
import type { Property, Transform } from "./openflow.ts";
import { find } from "./runner/catalog.ts";
import type { SensorFlow } from "./sensor-flow.ts";
import { type Parameter, parametersOf, resourceTypeOf } from "./signature.ts";

/** Inputs that the waiting loop cannot do without. Its others, such as `offset`, give way to a parameter of that name. */
const TAKEN_NAMES = [
  "mode",
  "poke_interval",
  "timeout",
  "soft_fail",
  "exponential_backoff",
  "max_wait",
  "iter",
  "iter_parent",
];

const RUNS_DATE =
  '(!flow_input.offset && flow_input.date) || (results.begin_wait)?.date || (() => { throw new Error("Windmill did not give the run\'s time") })()';

const JSON_TYPES: Record<string, string> = {
  int: "integer",
  float: "number",
  bool: "boolean",
  str: "string",
  list: "array",
};

/** Each parameter that the YAML does not bind becomes an input of the flow. */
export function withScriptsInputs(written: SensorFlow, retryExitCode: number | undefined): SensorFlow {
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
    { type: "javascript", expr: isRunsDate(parameter) ? RUNS_DATE : `flow_input.${name}${ifLeftOut(parameter, name)}` },
  ]);
  const properties = {
    ...Object.fromEntries(
      inputs.map(({ parameter, name }) => [name, { ...propertyOf(parameter), ...help[parameter.name] }]),
    ),
    ...written.schema?.properties,
  };
  const required = inputs
    .filter(({ parameter }) => !parameter.has_default && !isRunsDate(parameter))
    .map(({ name }) => name);
  return {
    summary: `Wait until ${script} is ready`,
    description: "Made by fantail sensor. Run that again after changing the script's parameters.",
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

/** A parameter `date` with no default of its own gets the run's date, after the offset. */
function isRunsDate(parameter: Parameter): boolean {
  return parameter.name === "date" && !parameter.default;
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
