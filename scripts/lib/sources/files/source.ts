import type { FileRoot } from "../../platform/file_root.resource.ts";
import type { Circumstances, Source } from "../../sensor/check.ts";
import { checkFiles, glanceAtFiles } from "./check.ts";
import { onDisk } from "./disk.ts";
import type { ReadyQuestion } from "./inputs.ts";
import type { Storage } from "./storage.ts";

type Question = ReadyQuestion & { file_root: FileRoot };

export const fileSource: Source<Question> = {
  check: (question, circumstances) => checkFiles(diskOf(question, circumstances), question, circumstances),
  glance: (question, circumstances) => glanceAtFiles(diskOf(question, circumstances), question, circumstances),
};

/** A root that was missing at the first poke would have ended the wait. */
function diskOf({ file_root }: Question, { wait }: Circumstances): Storage {
  return onDisk(file_root, wait?.last !== undefined);
}
