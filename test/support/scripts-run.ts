// Tests under Node cannot see a script that breaks on Bun, so a whole local run fails unless each was run there.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { entryScripts, filesUnder, PACKAGE_ROOT } from "../../cli/sources.ts";

export default function setup({ provide, vitest }) {
  const folder = mkdtempSync(join(tmpdir(), "fantail-scripts-run-"));
  const record = join(folder, "files");
  writeFileSync(record, "");
  provide("scriptsRun", record);

  return () => {
    const run = new Set(readFileSync(record, "utf8").split("\n"));
    rmSync(folder, { recursive: true });
    const suite = filesUnder(join(PACKAGE_ROOT, "test"), ".test.ts").filter((file) => !file.startsWith("faults/"));
    const allFiles = vitest.state.getFiles().length === suite.length;
    const neverRun = entryScripts().filter(({ path }) => !run.has(path));
    if (!allFiles || vitest.config.testNamePattern || neverRun.length === 0) return;
    console.error(`No test ran these on Bun:\n${neverRun.map(({ path }) => `  ${path}`).join("\n")}`);
    process.exitCode = 1;
  };
}
