import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

/** A job on Windmill sees none of the caller's `.env` or `bunfig.toml`, so a local one must not either. */
export const BUN_FLAGS = [
  "--no-env-file",
  "--no-install",
  `--config=${fileURLToPath(new URL("bunfig.toml", import.meta.url))}`,
];

const LARGEST_PLACEHOLDER_BYTES = 100_000;

/** Bun's install script moves the binary into place. Where npm blocks that script, it is still in its own package. */
export function bunPath() {
  const installed = createRequire(import.meta.url).resolve("bun/bin/bun.exe");
  if (statSync(installed).size > LARGEST_PLACEHOLDER_BYTES) return installed;

  const system = process.platform === "win32" ? "windows" : process.platform;
  const libc = existsSync("/etc/alpine-release") ? "-musl" : "";
  const build = process.arch === "arm64" ? `aarch64${libc}` : `${process.arch}${libc}-baseline`;
  return createRequire(installed).resolve(`@oven/bun-${system}-${build}/bin/bun${system === "windows" ? ".exe" : ""}`);
}
