// Folders that stand for a user's workspace repo, and commands run in them.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { afterAll } from "vitest";
import { FANTAIL } from "./engine-local.ts";

const folders: string[] = [];

afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

export function repoWith(files: Record<string, string> = {}) {
  const path = mkdtempSync(join(tmpdir(), "fantail-repo-"));
  folders.push(path);

  function write(file: string, content: string) {
    mkdirSync(dirname(join(path, file)), { recursive: true });
    writeFileSync(join(path, file), content);
  }

  function exec(program: string, argv: string[], env = {}): Promise<{ code: number; stdout: string; stderr: string }> {
    return new Promise((resolve) => {
      execFile(program, argv, { cwd: path, env: { ...process.env, ...env } }, (error, stdout, stderr) =>
        resolve({ code: error ? error.code : 0, stdout: stripVTControlCharacters(stdout), stderr }),
      );
    });
  }

  for (const [file, content] of Object.entries(files)) write(file, content);
  return {
    path,
    write,
    exec,
    read: (file: string) => readFileSync(join(path, file), "utf8"),
    fantail: (...argv: string[]) => exec(process.execPath, [FANTAIL, ...argv]),
  };
}
