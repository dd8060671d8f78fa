import { type FileRoot, fileRoot } from "../lib/platform/file_root.resource.ts";
import { defineForm } from "../lib/platform/form.ts";
import { pathField } from "../lib/platform/paths.ts";
import { timeInputs } from "../lib/platform/time.ts";
import { verbatim, verbatimOrPlain } from "../lib/platform/verbatim.ts";
import { runCheck } from "../lib/sensor/poke.ts";
import type { Poke } from "../lib/sensor/rules.ts";
import { readyInputs } from "../lib/sources/files/inputs.ts";
import { fileSource } from "../lib/sources/files/source.ts";

export const form = defineForm({
  summary: "Step: look for a file",
  description: "Says whether a file, folder or glob is there and no longer being written. wait_for_file repeats it.",
  input: {
    file_root: fileRoot,
    path: verbatimOrPlain(pathField("A file, folder or glob under the root, such as sales/{yyyymmdd}/*.csv")),
    ...readyInputs,
    marker: verbatimOrPlain(readyInputs.marker),
    ignore: verbatim(readyInputs.ignore),
    ...timeInputs,
  },
});

export async function main(
  file_root: FileRoot,
  path: string,
  stable_for: number = 2,
  marker?: string,
  ignore?: string,
  min_count: number = 1,
  newer_than?: number,
  date?: string,
  timezone?: string,
  offset?: string,
): Promise<Poke> {
  const args = { file_root, path, stable_for, marker, ignore, min_count, newer_than, date, timezone, offset };
  return runCheck(form, { ...args, path: String(path ?? "") }, fileSource);
}
