import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { currentLock, LOCK_FILE } from "../build/lock.ts";
import { problems } from "../build/problems.ts";
import { chosenHalf, writeTree } from "../build/write.ts";
import { FOLDER, PACKAGE_ROOT } from "../sources.ts";

export async function build(argv: string[]): Promise<void> {
  const { values } = parseArgs({
    args: argv,
    options: { lock: { type: "boolean" }, check: { type: "boolean" }, only: { type: "string" } },
  });
  if (values.lock) writeFileSync(LOCK_FILE, currentLock());
  const found = values.check ? await problems() : [];
  if (found.length > 0) throw new Error(`Not fit to deploy:\n${found.join("\n")}`);
  await writeTree(PACKAGE_ROOT, { only: chosenHalf(PACKAGE_ROOT, values.only) });
  console.error(`Built ${FOLDER}. Deploy it with: npx wmill sync push`);
}
