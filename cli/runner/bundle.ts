// Windmill bundles a script once, and so does `fantail run`: reading the sources would be most of a short run's time.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { BUN_FLAGS } from "../../bin/bun.js";
import { filesUnder, PACKAGE_ROOT } from "../sources.ts";
import { fileNameFor, privateFolder } from "./private-folder.ts";

const require = createRequire(import.meta.url);

export function loadBundle(): typeof import("../commands/run.ts") {
  return require(currentBundle());
}

/** The file that holds the `run` command, made from the sources as they now are. */
export function currentBundle(): string {
  const file = join(privateFolder("bundles"), fileNameFor(PACKAGE_ROOT), `${fileNameFor(stateOfSources())}.js`);
  if (!existsSync(file)) makeBundle(file);
  return file;
}

function stateOfSources(): string {
  const own = ["cli", "flows", "scripts"].flatMap((name) =>
    filesUnder(join(PACKAGE_ROOT, name)).map((file) => join(PACKAGE_ROOT, name, file)),
  );
  // Updating any library changes the folder that holds them.
  const libraries = dirname(dirname(require.resolve("mongodb/package.json")));
  // An installer may set a file's time of modification, but not that of its last change.
  return JSON.stringify([process.versions.bun, [...own, libraries].map((file) => [file, lstatSync(file).ctimeMs])]);
}

/** Several commands may make the same one at once. Those of earlier sources are removed. */
function makeBundle(file: string): void {
  const [folder, part] = [dirname(file), mkdtempSync(`${dirname(file)}-`)];
  try {
    // In a process of its own, since the bundler's memory is never given back.
    const command = [...BUN_FLAGS, join(PACKAGE_ROOT, "cli", "runner", "write-bundle.ts"), part];
    execFileSync(process.execPath, command, { cwd: PACKAGE_ROOT, stdio: ["ignore", "ignore", "pipe"] });
    mkdirSync(folder, { recursive: true });
    for (const bytecode of [".jsc", ""]) renameSync(join(part, `run.js${bytecode}`), file + bytecode);
  } finally {
    rmSync(part, { recursive: true, force: true });
  }
  for (const other of readdirSync(folder)) {
    if (!other.startsWith(basename(file))) rmSync(join(folder, other), { force: true });
  }
}
