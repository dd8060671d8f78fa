// The console, as the folder of a Windmill raw app: the sources in app/, and one file for each thing that it may run.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CALLS } from "../../app/calls.ts";
import { FOLDER, filesUnder, PACKAGE_ROOT } from "../sources.ts";
import { schemaAt } from "./flow-schema.ts";
import { resourceTypeIn } from "./forms.ts";

export const APP = `${FOLDER}/console`;

export interface Call {
  script: string;
  resources: readonly string[];
  inputs: readonly string[];
  fixed?: Record<string, unknown>;
}

/** Windmill reads these from any job's arguments, and they change what code runs. An app's viewer could send them. */
const CONTROL_ARGUMENTS = ["_ENTRYPOINT_OVERRIDE", "_MODULES", "_TEMP_SCRIPT_REFS"];

/** By their paths in the app's folder. An object is to be written as YAML. */
export async function appFiles(): Promise<[path: string, content: string | object][]> {
  const folder = join(PACKAGE_ROOT, "app");
  const sources = filesUnder(folder).filter((file) => /(?<!\.d)\.(tsx?|css)$/.test(file));
  // The push runs `npm install` in this folder. With these two, that fetches and changes nothing.
  const name = "fantail-console";
  const lock = { name, lockfileVersion: 3, requires: true, packages: { "": { name } } };
  const runnables = Object.entries(CALLS).map(
    async ([id, call]): Promise<[string, object]> => [`backend/${id}.yaml`, await runnableOf(call)],
  );
  return [
    ["raw_app.yaml", { summary: "Campaign console 活動管理台" }],
    ["package.json", `${JSON.stringify({ name }, null, 2)}\n`],
    ["package-lock.json", `${JSON.stringify(lock, null, 2)}\n`],
    ...sources.map((file): [string, string] => [file, readFileSync(join(folder, file), "utf8")]),
    ...(await Promise.all(runnables)),
  ];
}

/**
 * A fixed value wins over what the viewer sends. A sensitive one is stored encrypted, and reaches the script as it was
 * typed. Any other would be resolved with the publisher's rights, if it began with `$jsonvar:`.
 */
async function runnableOf({ script, resources, inputs, fixed }: Call): Promise<object> {
  const path = `${FOLDER}/${script}`;
  const parameters = (await schemaAt(path))?.order ?? [];
  const fieldOf = (name: string): object => {
    // With `type: user`, a pull would drop the field, and the next push its encryption.
    if (inputs.includes(name)) return { sensitive: true };
    return { value: resources.includes(name) ? `$res:${FOLDER}/${name}` : (fixed?.[name] ?? null) };
  };
  const fields = [...parameters, ...CONTROL_ARGUMENTS].map((name) => [name, fieldOf(name)]);
  return { type: "script", path, fields: Object.fromEntries(fields) };
}

export async function callProblems({ script, resources, inputs, fixed = {} }: Call): Promise<string[]> {
  const schema = await schemaAt(`${FOLDER}/${script}`);
  if (!schema) return [`${script} does not exist`];
  const given = [...resources, ...inputs, ...Object.keys(fixed)];
  const isResource = (name: string): boolean => Boolean(resourceTypeIn(schema.properties[name] ?? {}));
  return [
    ...given.filter((name) => !schema.order.includes(name)).map((name) => `${script} has no input ${name}`),
    ...schema.required.filter((name) => !given.includes(name)).map((name) => `${script} is not given ${name}`),
    ...inputs.filter(isResource).map((name) => `${script} lets an operator choose the resource ${name}`),
  ];
}
