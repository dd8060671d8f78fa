// Samples from outside the project, in a folder beside it. Tests that read them are skipped where it is absent.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../cli/sources.ts";

const SAMPLES = join(PACKAGE_ROOT, "..", "shared", "samples");

export const hasShared = existsSync(SAMPLES);

/** A sample's text, by its path under samples/, such as `mof/qr-left.json`. */
export function sharedSample(path: string): string {
  return readFileSync(join(SAMPLES, path), "utf8");
}
