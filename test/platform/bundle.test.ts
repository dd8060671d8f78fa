import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesUnder, PACKAGE_ROOT } from "../../cli/sources.ts";
import { repoWith } from "../support/repo.ts";

test("fantail run follows a change of the sources, also when several start at once, and keeps one bundle", async () => {
  const clone = repoWith({ "scripts/probe/word.ts": 'export const main = () => "old";' });
  for (const part of ["bin", "cli", "flows", "scripts", "package.json"]) {
    cpSync(join(PACKAGE_ROOT, part), join(clone.path, part), { recursive: true });
  }
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(clone.path, "node_modules"));
  const TMPDIR = join(clone.path, "tmp");
  mkdirSync(TMPDIR);
  const word = () => clone.exec(process.execPath, ["bin/fantail.js", "run", "word"], { TMPDIR });

  expect(await Promise.all([word(), word()])).toMatchObject([{ stdout: '"old"\n' }, { stdout: '"old"\n' }]);
  clone.write("scripts/probe/word.ts", 'export const main = () => "new";');
  expect(await word()).toMatchObject({ code: 0, stdout: '"new"\n' });
  expect(filesUnder(TMPDIR, ".js")).toHaveLength(1);

  clone.write("scripts/probe/word.ts", 'export { main } from "./missing.ts";');
  expect(await word()).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("missing.ts") });
});
