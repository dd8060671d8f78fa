// The files that `wmill sync push` reads, by their paths in a workspace repo.
import { readFileSync } from "node:fs";
import { parse, stringify } from "yaml";
import { readFlow } from "../openflow.ts";
import { entryScripts, FOLDER, flows, nameOf, type Source, sourcesIn } from "../sources.ts";
import { APP, appFiles } from "./app.ts";
import { completeSchema } from "./flow-schema.ts";
import { describeScript, resourceTypes } from "./forms.ts";
import { type Half, leftOut, startedBy } from "./halves.ts";
import { inlined } from "./inline.ts";
import { packageJsonIn, pinned, readLock } from "./lock.ts";
import { spelledOut } from "./spell-out.ts";

/** How a workspace repo wants its files. */
export interface Layout {
  /** As in its wmill.yaml. */
  defaultTs?: string;
  nonDottedPaths?: boolean;
  /** Windmill relocks a script against the workspace's default package.json, unless the script names another. */
  hasDefaultDependencies?: boolean;
  /** Both, if none. */
  only?: Half;
  withoutConsole?: boolean;
}

type File = [path: string, content: string];

// What the server fills in. Unless the file says the same, every push finds a difference.
const RESOURCE_TYPE_DEFAULTS = { format_extension: null, is_fileset: false };
const TRIGGER_DEFAULTS = {
  description: null,
  mode: "enabled",
  authentication_resource_path: null,
  static_asset_config: null,
  is_static_website: false,
  workspaced_route: false,
  wrap_body: false,
  raw_string: false,
};

export async function deployedTree(layout: Layout): Promise<Map<string, string>> {
  const lock = readLock();
  const unwanted = leftOut(layout.only);
  const isWanted = ({ path }: Source): boolean => !unwanted.has(path);
  const triggers = sourcesIn("flows/triggers", ".http_trigger.yaml").filter((one) => !unwanted.has(startedBy(one)));
  const scripts = await Promise.all(
    entryScripts()
      .filter(isWanted)
      .map((script) => scriptFiles(script, lock, layout)),
  );
  const types = [...(await resourceTypes())];
  return new Map([
    ...(layout.hasDefaultDependencies ? [["dependencies/fantail.package.json", packageJsonIn(lock)] as File] : []),
    ...types.map(([name, type]): File => [`${name}.resource-type.yaml`, yaml({ ...type, ...RESOURCE_TYPE_DEFAULTS })]),
    ...scripts.flat(),
    ...(await Promise.all(
      flows()
        .filter(isWanted)
        .map((flow) => flowFile(flow, layout)),
    )),
    ...triggers.map(triggerFile),
    ...(layout.only === "sensors" || layout.withoutConsole ? [] : await consoleFiles(layout)),
  ]);
}

async function scriptFiles(script: Source, lock: string, layout: Layout): Promise<File[]> {
  const { path } = script;
  const { defaultTs = "bun", hasDefaultDependencies } = layout;
  const annotation = hasDefaultDependencies ? "// package_json: fantail\n" : "";
  const { entrypoint, hasPreprocessor, ...described } = await describeScript(script);
  const metadata = {
    ...described,
    lock: `!inline ${path}.script.lock`,
    kind: entrypoint === "preprocessor" ? "preprocessor" : "script",
    has_preprocessor: hasPreprocessor || undefined,
  };
  return [
    [`${path}${defaultTs === "bun" ? "" : ".bun"}.ts`, annotation + pinned(inlined(script), lock)],
    [`${path}.script.yaml`, yaml(metadata)],
    [`${path}.script.lock`, lock],
  ];
}

async function flowFile({ path, file }: Source, { nonDottedPaths }: Layout): Promise<File> {
  const flow = spelledOut(readFlow(file));
  return [
    `${path}${nonDottedPaths ? "__flow" : ".flow"}/flow.yaml`,
    yaml({ ...flow, schema: await completeSchema(flow) }),
  ];
}

async function consoleFiles({ nonDottedPaths }: Layout): Promise<File[]> {
  return (await appFiles()).map(([path, content]) => [
    `${APP}${nonDottedPaths ? "__" : "."}raw_app/${path}`,
    typeof content === "string" ? content : yaml(content),
  ]);
}

function triggerFile({ path, file }: Source): File {
  const trigger = { ...TRIGGER_DEFAULTS, ...parse(readFileSync(file, "utf8")) };
  const route_path_key = trigger.route_path.replace(/([:*])[-\w]+/g, "$1key");
  return [`${FOLDER}/${nameOf(path)}.http_trigger.yaml`, yaml({ ...trigger, route_path_key })];
}

export function yaml(value: unknown): string {
  return stringify(value, { aliasDuplicateObjects: false, lineWidth: 0 });
}
