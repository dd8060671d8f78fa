import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { InputError, SetupError } from "../../scripts/lib/platform/errors.ts";
import { FOLDER } from "../sources.ts";
import { wmill } from "../wmill.ts";
import type { Half } from "./halves.ts";
import { deployedTree, type Layout, yaml } from "./tree.ts";

/** Lists what the last build wrote, so that the next removes and replaces nothing else. */
const MANIFEST = `${FOLDER}/.generated`;
const GENERATED = /^(f\/fantail(\/\w[\w.-]*)+|dependencies\/fantail\.package\.json|\w+\.resource-type\.yaml)$/;

/** With no owners or permissions, so that a push leaves the folder shared as it is. */
const FOLDER_META = { summary: "Taiwanese e-invoice checks, and sensors", display_name: "fantail" };

/** Lays fantail out in a workspace repo, and gives the paths written. */
export async function writeTree(repo: string, layout: Layout): Promise<string[]> {
  const tree = await deployedTree(layout);
  const before = readManifest(repo);
  for (const [path, content] of tree) {
    if (!before.includes(path)) refuseOthersType(join(repo, path), content);
  }

  for (const path of before.filter((old) => GENERATED.test(old) && !tree.has(old))) remove(join(repo, path));
  const paths = [...tree.keys()];
  write(join(repo, MANIFEST), `${[...(layout.only ? [`# only ${layout.only}`] : []), ...paths].join("\n")}\n`);
  for (const [path, content] of tree) write(join(repo, path), content);
  const folderMeta = join(repo, FOLDER, "folder.meta.yaml");
  if (!existsSync(folderMeta)) write(folderMeta, yaml(FOLDER_META));
  // Records the forms and locks as up to date, or every push would advise generating them again.
  await wmill(["generate-metadata", "rehash", FOLDER], repo);
  return paths;
}

function readManifest(repo: string): string[] {
  return existsSync(join(repo, MANIFEST)) ? readFileSync(join(repo, MANIFEST), "utf8").split(/\r?\n/) : [];
}

/** The half that `--only` names. Without the option, the repo keeps what it has, so that an upgrade adds no other. */
export function chosenHalf(repo: string, option?: string): Half | undefined {
  const only = option ?? /^# only (\w+)$/.exec(readManifest(repo)[0] ?? "")?.[1] ?? "both";
  if (only === "invoices" || only === "sensors") return only;
  if (only !== "both") throw new InputError("--only", "must be invoices, sensors or both");
  return undefined;
}

/** Resource types have no folder, so the repo may have one of its own by the same name. */
function refuseOthersType(file: string, ours: string): void {
  if (!file.endsWith(".resource-type.yaml") || !existsSync(file)) return;
  if (parse(readFileSync(file, "utf8"))?.description === parse(ours).description) return;
  throw new SetupError(`${file} is not fantail's, and fantail needs that name. Rename your resource type first.`);
}

function write(file: string, content: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

function remove(file: string): void {
  rmSync(file, { force: true });
  const folder = dirname(file);
  if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}
