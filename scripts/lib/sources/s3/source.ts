import type { Source } from "../../sensor/check.ts";
import { checkFiles, glanceAtFiles } from "../files/check.ts";
import type { ReadyQuestion } from "../files/inputs.ts";
import { openBucket } from "./bucket.ts";

export const s3Source: Source<ReadyQuestion & { connection: string }> = {
  async check(question, circumstances) {
    return checkFiles(await openBucket(question.connection, circumstances.limit), question, circumstances);
  },
  // The shared poller looks once an interval. Poke mode would look many times a second, and each listing is billed.
  async glance(question, circumstances) {
    if (circumstances.wait?.rules.mode === "poke") return false;
    return glanceAtFiles(await openBucket(question.connection, circumstances.limit), question, circumstances);
  },
};
