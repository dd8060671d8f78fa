import { day } from "../lib/platform/fields.ts";
import { type FileRoot, fileRoot } from "../lib/platform/file_root.resource.ts";
import { defineForm } from "../lib/platform/form.ts";
import { pathField } from "../lib/platform/paths.ts";
import { period } from "../lib/sensor/inputs.ts";
import { runCheck } from "../lib/sensor/poke.ts";
import type { Poke } from "../lib/sensor/rules.ts";
import { checkFile, glanceAtFile } from "../lib/sources/files/check.ts";

export const form = defineForm({
  summary: "Look for a file",
  description: "Says whether a file, folder or glob is there and no longer being written. wait_for_file repeats it.",
  input: {
    file_root: fileRoot,
    path: pathField("A file, folder or glob under the root, such as sales/{yyyymmdd}/*.csv"),
    stable_for: period("Seconds for which it must be non-empty and unchanged. With 0, being there is enough").default(
      2,
    ),
    date: day("The day that {yyyymmdd} stands for, as YYYY-MM-DD. Empty means the run's day in Seoul").optional(),
  },
});

export async function main(file_root: FileRoot, path: string, stable_for: number = 2, date?: string): Promise<Poke> {
  return runCheck(form, { file_root, path, stable_for, date }, { check: checkFile, glance: glanceAtFile });
}
