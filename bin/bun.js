import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

/** A job on Windmill sees none of the caller's `.env` or `bunfig.toml`, so a local one must not either. */
export const BUN_FLAGS = [
  "--no-env-file",
  "--no-install",
  `--config=${fileURLToPath(new URL("bunfig.toml", import.meta.url))}`,
];

/** fantail names one build of Bun for each system. The package `bun` would install four on Linux, of 100 MB each. */
export function bunPath() {
  const require = createRequire(import.meta.url);
  const system = process.platform === "win32" ? "windows" : process.platform;
  const libc = existsSync("/etc/alpine-release") ? "-musl" : "";
  const name = `@oven/bun-${system}-${process.arch === "arm64" ? `aarch64${libc}` : `${process.arch}${libc}-baseline`}`;
  try {
    return require.resolve(`${name}/bin/bun${system === "windows" ? ".exe" : ""}`);
  } catch {
    const [version] = Object.values(require("../package.json").optionalDependencies);
    throw new Error(`Bun is not installed for this system. Run: npm install --no-save ${name}@${version}`);
  }
}
