import type { Source } from "../../sensor/check.ts";
import { checkFiles } from "../files/check.ts";
import type { ReadyQuestion } from "../files/inputs.ts";
import { openBucket } from "./bucket.ts";

export const s3Source: Source<ReadyQuestion & { connection: string }> = {
  async check(question, circumstances) {
    return checkFiles(await openBucket(question.connection, circumstances.limit), question, circumstances);
  },
};
