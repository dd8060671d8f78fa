// Writes a file so that it appears whole or not at all.
import { statSync } from "node:fs";
import { link, mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InputError } from "./errors.ts";
import { errorCode, explained, ifPresent } from "./paths.ts";

/** File sensors do not see a file that ends like this. */
export const PART_ENDING = ".fantail-part";

/** Refuses to replace a folder, or without `overwrite` a file that holds anything. */
export function checkReplaceable(place: string, path: string, overwrite: boolean): void {
  const stats = ifPresent(() => statSync(place));
  if (stats?.isDirectory()) throw new InputError("path", `${path} is a folder; name a file`);
  if (stats?.size && !overwrite) throw new InputError("overwrite", `${path} exists. Set overwrite to replace it`);
}

export async function publish(
  place: string,
  path: string,
  overwrite: boolean,
  content: AsyncIterable<string | Uint8Array> | Iterable<string | Uint8Array>,
): Promise<void> {
  await mkdir(dirname(place), { recursive: true }).catch((error) => {
    const isFileInTheWay = ["EEXIST", "ENOTDIR"].includes(errorCode(error) ?? "");
    throw isFileInTheWay
      ? new InputError("path", `a file has the name of one of the folders in ${path}`)
      : explained(error);
  });
  const part = join(dirname(place), `.${crypto.randomUUID()}${PART_ENDING}`);
  const file = await open(part, "wx").catch((error) => Promise.reject(explained(error)));
  try {
    for await (const piece of content) await file.writeFile(piece);
    await file.sync();
    await file.close();
    // Unlike a rename, a link cannot replace a file that another run has just put there. Some shares have no links.
    await link(part, place).catch((error) => {
      if (errorCode(error) === "ENOENT") throw error;
      checkReplaceable(place, path, overwrite);
      return rename(part, place);
    });
  } finally {
    await file.close();
    await rm(part, { force: true });
  }
}
