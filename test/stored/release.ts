// An earlier release, from the repository's history.
import { execFile, execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { BUN_FLAGS, bunPath } from "../../bin/bun.js";
import { PACKAGE_ROOT } from "../../cli/sources.ts";

export const FORMAT_1 = "f9843b2";

/** A shallow clone or a tarball has no history. */
export const hasCommit = (commit: string) =>
  spawnSync("git", ["cat-file", "-e", commit], { cwd: PACKAGE_ROOT }).status === 0;

export function checkOut(commit: string) {
  const folder = mkdtempSync(join(tmpdir(), "fantail-release-"));
  const archive = execFileSync("git", ["archive", commit], {
    cwd: PACKAGE_ROOT,
    maxBuffer: 1e8,
  });
  execFileSync("tar", ["-x", "-C", folder], { input: archive });
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(folder, "node_modules"));
  return {
    call: async (script: string, ...args) => (await import(join(folder, "scripts", `${script}.ts`))).main(...args),
    fantail: (cwd: string, ...argv: string[]) =>
      promisify(execFile)(bunPath(), [...BUN_FLAGS, join(folder, "cli", "main.ts"), ...argv], { cwd }),
    remove: () => rmSync(folder, { recursive: true }),
  };
}
