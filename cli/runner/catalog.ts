// Finds what a name or a path stands for: one of fantail's own, or an item of the workspace repo in the current folder.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../../scripts/lib/platform/errors.ts";
import { entryScripts, flows, nameOf, type Source } from "../sources.ts";

export interface Runnable extends Source {
  kind: "script" | "flow";
}

const OWN: Runnable[] = [
  ...flows().map((source) => ({ ...source, kind: "flow" as const })),
  ...entryScripts().map((source) => ({ ...source, kind: "script" as const })),
];

export const WORKSPACE_PATH = /^[fu](\/[\w-]+){2,}$/;

const WORKSPACE_FILES = [
  { kind: "flow", ending: ".flow/flow.yaml" },
  { kind: "flow", ending: "__flow/flow.yaml" },
  { kind: "script", ending: ".ts" },
  { kind: "script", ending: ".sh" },
  { kind: "script", ending: ".py" },
] as const;

export function find(name: string, kind?: Runnable["kind"]): Runnable {
  const wanted = (runnable: Runnable): boolean => !kind || runnable.kind === kind;
  const found =
    OWN.filter(wanted).find(({ path }) => path === name || nameOf(path) === name) ?? inWorkspace(name).find(wanted);
  if (found) return found;
  const names = OWN.filter(wanted).map(({ path }) => nameOf(path));
  throw new InputError(name, `there is no such ${kind ?? "script or flow"}. There are: ${names.sort().join(", ")}`);
}

function inWorkspace(path: string): Runnable[] {
  if (!WORKSPACE_PATH.test(path)) return [];
  return WORKSPACE_FILES.map(({ kind, ending }) => ({ kind, path, file: resolve(path + ending) })).filter(({ file }) =>
    existsSync(file),
  );
}
