// Counts the rows of every file that a path stands for.
import { statSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../platform/errors.ts";
import type { FileRoot } from "../../platform/file_root.resource.ts";
import { explained, fileUnder, ifPresent, namesFolder, notAllowed, openRoot } from "../../platform/paths.ts";
import { progress } from "../../platform/progress.ts";
import { type Counts, countCsv } from "./csv/count.ts";
import type { Given } from "./csv/layout.ts";
import { csvBytes } from "./csv/read.ts";
import { onDisk } from "./disk.ts";
import { misnamed } from "./ready.ts";
import { select } from "./selection.ts";

export interface CountQuestion extends Given {
  file_root: FileRoot;
  path: string;
  encoding: string;
  ignore: string[];
}

export async function countFiles(question: CountQuestion): Promise<({ path: string } & Counts)[]> {
  const files = filesOf(question);
  const root = openRoot(question.file_root);
  const [show, megabytes] = [progress("MB"), (bytes: number): number => Math.round(bytes / 1e6)];
  const total = megabytes(files.reduce((sum, { size }) => sum + size, 0));
  const counts = [];
  let done = 0;
  for (const { path, size } of files) {
    try {
      const file = await open(join(root, path));
      const bytes = () => csvBytes(file, question.encoding, (read) => show(megabytes(done + read), total));
      counts.push({ path, ...(await countCsv(bytes, question).finally(() => file.close())) });
    } catch (error) {
      if (error instanceof InputError) error.message = error.message.replace(": ", () => `: in ${path}, `);
      throw explained(error);
    }
    done += size;
  }
  return counts;
}

function filesOf({ file_root, path, ignore }: CountQuestion): { path: string; size: number }[] {
  // A name such as `sales[1].csv`, as a sensor hands it on, is that file before it is a glob.
  const named = namesFolder(path) ? undefined : fileUnder(file_root, path);
  const stats = named && ifPresent(() => statSync(named.place));
  if (named && stats?.isFile()) return [{ path: named.path, size: stats.size }];

  const disk = onDisk(file_root);
  const listing = disk.list(select({ path, ignore }, disk.namesOf));
  // A sum that leaves a file out is a wrong sum.
  if (listing.forbidden[0]) throw notAllowed(listing.forbidden[0]);
  if (listing.misnamed[0]) throw new InputError("path", `${path} holds ${misnamed(listing.misnamed[0])}`);
  if (listing.files.length === 0) throw new InputError("path", `${path} is not there`);
  return listing.files;
}
