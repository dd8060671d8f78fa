// Windmill bundles a script once, and so does `fantail run`: reading the sources would be most of a short run's time.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { BUN_FLAGS } from "../../bin/bun.js";
import { filesUnder, PACKAGE_ROOT } from "../sources.ts";
import { privateFolder } from "./private-folder.ts";

const require = createRequire(import.meta.url);

/** The `run` command, from a bundle of the sources as they now are. */
export function loadBundle(): typeof import("../commands/run.ts") {
  const [installation, version] = [join(privateFolder("bundles"), hashOf(PACKAGE_ROOT)), hashOf(stateOfSources())];
  if (!existsSync(join(installation, version))) makeBundle(installation, version);
  return require(join(installation, version, "run.js"));
}

function stateOfSources(): unknown {
  const own = ["cli", "flows", "scripts"].flatMap((name) =>
    filesUnder(join(PACKAGE_ROOT, name)).map((file) => join(PACKAGE_ROOT, name, file)),
  );
  // Updating any library changes the folder that holds them.
  const libraries = dirname(dirname(require.resolve("mongodb/package.json")));
  return [process.versions.bun, [...own, libraries].map((file) => [file, statSync(file).mtimeMs])];
}

function makeBundle(installation: string, version: string): void {
  const part = mkdtempSync(`${installation}-`);
  try {
    // In a process of its own, since the bundler's memory is never given back.
    const command = [...BUN_FLAGS, join(PACKAGE_ROOT, "cli", "runner", "write-bundle.ts"), part];
    execFileSync(process.execPath, command, { cwd: PACKAGE_ROOT, stdio: ["ignore", "ignore", "pipe"] });
    mkdirSync(installation, { recursive: true });
    renameSync(part, join(installation, version));
  } catch (error) {
    // Another command may have made it meanwhile.
    if (!existsSync(join(installation, version))) throw error;
  } finally {
    rmSync(part, { recursive: true, force: true });
  }
  for (const other of readdirSync(installation)) {
    if (other !== version) rmSync(join(installation, other), { recursive: true, force: true });
  }
}

function hashOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);
}
