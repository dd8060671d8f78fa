// Finds what would deploy without complaint and then mislead: a form that its script has left behind, or an old lock.
import { isDeepStrictEqual } from "node:util";
import { CALLS } from "../../app/calls.ts";
import { type Flow, type Property, readFlow, type Schema, type Step, stepsOf } from "../openflow.ts";
import { type Parameter, parametersOf, resourceTypeOf } from "../signature.ts";
import { entryScripts, FOLDER, flows, nameOf, type Source } from "../sources.ts";
import { APP, callProblems } from "./app.ts";
import { completeSchema, schemaAt } from "./flow-schema.ts";
import { describeScript, resourceTypeIn, resourceTypes } from "./forms.ts";
import { currentLock, readLock } from "./lock.ts";

const JSON_TYPES: Record<string, string[]> = {
  str: ["string"],
  float: ["number", "integer"],
  bool: ["boolean"],
  list: ["array"],
  object: ["object"],
};

const STEP = /^Step: /;
/** Steps that the manual also tells people to run. */
const ALSO_RUN_ALONE = ["count_rows"];

export async function problems(): Promise<string[]> {
  const at = (path: string, found: string[]): string[] => found.map((problem) => `${path}: ${problem}`);
  const names = [...entryScripts(), ...flows()].map(({ path }) => nameOf(path));
  const found = await Promise.all([
    ...entryScripts().map(async (script) => at(script.path, await scriptProblems(script))),
    ...flows().map(async ({ path, file }) => at(path, await flowProblems(readFlow(file)))),
    ...[...(await resourceTypes())].map(([name, { schema }]) => at(name, withoutHelp(schema))),
    ...Object.values(CALLS).map(async (call) => at(APP, await callProblems(call))),
    titleProblems(await titles()),
    names.filter((name, index) => names.indexOf(name) !== index).map((name) => `${name} is the name of two things`),
    readLock() === currentLock() ? [] : ["scripts/scripts.lock is stale; run `npm run lock`"],
  ]);
  return found.flat();
}

interface Title {
  path: string;
  summary: string;
  /** A flow or the console runs it. */
  isStep: boolean;
}

async function titles(): Promise<Title[]> {
  const read = flows().map(({ path, file }) => ({ path, flow: readFlow(file) }));
  const steps = new Set([
    ...read.flatMap(({ flow }) => stepsOf(flow).flatMap(({ value }) => ("path" in value ? value.path : []))),
    ...Object.values(CALLS).map(({ script }) => `${FOLDER}/${script}`),
  ]);
  const scripts = entryScripts().map(async (script) => ({
    path: script.path,
    summary: (await describeScript(script)).summary,
    isStep: steps.has(script.path) && !ALSO_RUN_ALONE.includes(nameOf(script.path)),
  }));
  const ofFlows = read.map(({ path, flow }) => ({ path, summary: flow.summary ?? "", isStep: false }));
  return [...(await Promise.all(scripts)), ...ofFlows];
}

/** Windmill's Home lists scripts among the flows, so the title is all that tells people what to run. */
export function titleProblems(all: Title[]): string[] {
  const wording = (summary: string): string => summary.replace(STEP, "").toLowerCase();
  return all.flatMap(({ path, summary, isStep }) => {
    const first = all.find((other) => wording(other.summary) === wording(summary));
    return [
      ...(first?.path === path ? [] : [`${path} has the title of ${first?.path}`]),
      ...(isStep && !STEP.test(summary) ? [`${path} is a step, so its title must start with "Step: "`] : []),
    ];
  });
}

export async function scriptProblems(script: Source): Promise<string[]> {
  const { schema, entrypoint } = await describeScript(script);
  if (entrypoint === "preprocessor") return [];
  const parameters = parametersOf(script.file, entrypoint);
  const names = parameters.map(({ name }) => name);
  if (!isDeepStrictEqual(names, schema.order)) return [`main takes (${names}), but the form has (${schema.order})`];
  return [...withoutHelp(schema), ...parameters.flatMap((parameter) => differences(parameter, schema))];
}

function differences(parameter: Parameter, { properties, required }: Required<Schema>): string[] {
  const { name, typ, has_default } = parameter;
  const property = properties[name] ?? {};
  const choices = typeof typ === "object" && Array.isArray(typ.str) ? typ.str : property.enum;
  const agrees = {
    type: typeAgrees(parameter, property),
    choices: isDeepStrictEqual(choices, property.enum),
    default: resourceTypeIn(property) || isDeepStrictEqual(parameter.default ?? null, property.default ?? null),
    "being required": has_default !== required.includes(name),
  };
  return Object.entries(agrees).flatMap(([what, ok]) => (ok ? [] : `main and the form differ on ${name}: ${what}`));
}

/** Windmill takes any named type for a resource, so only a form's picker has to match the name. */
function typeAgrees(parameter: Parameter, property: Property): boolean {
  const picker = resourceTypeIn(property);
  if (picker) return resourceTypeOf(parameter) === picker;
  const kind = typeof parameter.typ === "string" ? parameter.typ : Object.keys(parameter.typ).join();
  return JSON_TYPES[kind]?.includes(property.type ?? "") ?? true;
}

export async function flowProblems(flow: Flow): Promise<string[]> {
  const schema = await completeSchema(flow);
  const used = [...JSON.stringify(flow.value).matchAll(/flow_input\.(\w+)/g)].map(([, name = ""]) => name);
  // A preprocessor hands on inputs that no form has.
  const unlisted = flow.value.preprocessor_module ? [] : used.filter((name) => !/^iter(_parent)*$/.test(name));
  return [
    ...withoutHelp(schema),
    ...[...new Set(unlisted)]
      .filter((name) => !schema.order.includes(name))
      .map((name) => `${name} is not in the form`),
    ...(await Promise.all(stepsOf(flow).map(stepProblems))).flat(),
  ];
}

async function stepProblems({ id, summary, value }: Step): Promise<string[]> {
  const found = summary ? [] : [`step ${id} has no summary`];
  if (!("path" in value)) return found;
  const schema = await schemaAt(value.path);
  if (!schema) return [...found, `step ${id} names ${value.path}, which does not exist`];
  const given = Object.keys(value.input_transforms ?? {});
  const missing = id === "preprocessor" ? [] : schema.required.filter((name) => !given.includes(name));
  return [
    ...found,
    ...given.filter((name) => !schema.order.includes(name)).map((name) => `step ${id} has no input ${name}`),
    ...missing.map((name) => `step ${id} is not given ${name}`),
  ];
}

function withoutHelp({ properties }: Required<Schema>): string[] {
  return Object.entries(properties).flatMap(([name, { description }]) => (description ? [] : `${name} has no help`));
}
