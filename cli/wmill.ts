import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { stripVTControlCharacters } from "node:util";

const CLI = createRequire(import.meta.url).resolve("windmill-cli/esm/main.js");

/** Runs the pinned `wmill` in a workspace repo, and gives its standard output. */
export function wmill(argv: string[], repo: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile("node", [CLI, ...argv], { cwd: repo, maxBuffer: 2 ** 26 }, (error, output, errors) => {
      // The error's own message holds the command line, and so the token.
      if (error) reject(new Error(stripVTControlCharacters(`wmill ${argv[0]} failed:\n${output}${errors}`.trim())));
      else resolve(stripVTControlCharacters(output));
    });
    child.stdin?.end();
  });
}
