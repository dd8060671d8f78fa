import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { type Document, parseDocument } from "yaml";
import { SetupError } from "../../scripts/lib/platform/errors.ts";
import { chosenHalf, writeTree } from "../build/write.ts";
import { upgradeSensors } from "../sensor-upgrade.ts";
import { FOLDER, filesUnder, PACKAGE_ROOT } from "../sources.ts";

/** What people make in fantail's folder through the web UI, and a push would delete for not being in the repo. */
const MADE_IN_WINDMILL = ["resource", "variable", "schedule"];

const PUSH_ALL = `npx wmill sync push --keep-deleted --include-triggers --includes "${FOLDER}/**"`;

export async function install(argv: string[]): Promise<void> {
  const { values } = parseArgs({ args: argv, options: { only: { type: "string" } } });
  const repo = process.cwd();
  const only = chosenHalf(repo, values.only);
  if (repo === resolve(PACKAGE_ROOT)) throw new SetupError("This is fantail's own clone. Use `npm run build` here.");
  const file = join(repo, "wmill.yaml");
  if (!existsSync(file)) copyFileSync(join(PACKAGE_ROOT, "wmill.yaml"), file);
  const document = parseDocument(readFileSync(file, "utf8"));
  if (document.errors[0]) throw new SetupError(`wmill.yaml: ${document.errors[0].message}`);
  const settings = document.toJS() ?? {};

  const hasDefaultDependencies = existsSync(join(repo, "dependencies", "package.json"));
  // wmill bundles an app in dist/, and then deletes that folder with whatever else is in it.
  const withoutConsole = only !== "sensors" && existsSync(join(repo, "dist"));
  const written = await writeTree(repo, { ...settings, hasDefaultDependencies, only, withoutConsole });
  console.error(`Wrote ${written.length} files: ${FOLDER}${only ? ` (${only} only)` : ""} and its resource types.`);

  const excludes: string[] = settings.excludes ?? [];
  const unguarded = settings.keepDeleted ? [] : untracked(repo).filter((pattern) => !excludes.includes(pattern));
  if (unguarded.length > 0) {
    if (!settings.excludes) document.set("excludes", document.createNode([]));
    for (const pattern of unguarded) document.addIn(["excludes"], pattern);
    writeFileSync(file, document.toString({ lineWidth: 0 }));
    console.error(`Added to excludes in wmill.yaml, so that a push does not delete them: ${unguarded.join(", ")}`);
  }
  await upgradeSensors(repo, written);
  if (settings.skipResourceTypes)
    console.error("wmill.yaml skips resource types. Remove that, or fantail's have no forms.");
  if (withoutConsole)
    console.error(
      "The console is left out, since wmill would delete your dist/ to bundle it. Move that folder, and install again.",
    );
  else if (only !== "sensors") prepareForConsole(repo, document);
  const plainPushWillDo = settings.includeTriggers && settings.includes?.some(coversFolder);
  console.error(`Deploy with: ${plainPushWillDo ? "npx wmill sync push" : PUSH_ALL}`);
}

function prepareForConsole(repo: string, document: Document): void {
  const { skipApps, includes } = document.toJS() ?? {};
  // The wmill.yaml that fantail 0.1 wrote skips apps. One that covers more than fantail is its owner's to change.
  if (skipApps && String(includes) === `${FOLDER}/**`) {
    document.delete("skipApps");
    writeFileSync(join(repo, "wmill.yaml"), document.toString({ lineWidth: 0 }));
  } else if (skipApps) console.error("wmill.yaml skips apps. Remove skipApps, or the console is not deployed.");
}

/** A kind that the repo already tracks in fantail's folder is its owner's to sync. */
function untracked(repo: string): string[] {
  return MADE_IN_WINDMILL.filter((kind) => filesUnder(join(repo, FOLDER), `.${kind}.yaml`).length === 0).map(
    (kind) => `${FOLDER}/**/*.${kind}.yaml`,
  );
}

function coversFolder(pattern: string): boolean {
  return ["**", "f/**", `${FOLDER}/**`].includes(pattern);
}
