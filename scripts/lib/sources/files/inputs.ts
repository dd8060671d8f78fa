import * as z from "zod";
import { period } from "../../sensor/inputs.ts";
import { USUAL } from "./selection.ts";

export const ignoreInput = z
  .preprocess(
    // One glob alone, or a list of them with a row left blank in the form.
    (value) => [value].flat().filter((glob) => glob !== ""),
    z.array(z.string().trim().max(1024)).max(100),
  )
  .prefault([USUAL])
  .describe(`Globs of names to pass over. ${USUAL} stands for hidden files and the temporary names of unfinished ones`);

/** When one file is complete. */
export const completeInputs = {
  stable_for: period("Seconds for which it must be non-empty and unchanged. With 0, being there is enough").default(2),
  marker: z
    .string()
    .trim()
    .max(255)
    .regex(/^(?!\.\.?$)[^/\\*?[\]\0]+$/, "must be one name, such as _SUCCESS, without a folder or a wildcard")
    .optional()
    .describe("A name in that folder, such as _SUCCESS, that must exist too. It may be empty"),
  ignore: ignoreInput,
};

/** When all that a path stands for is. */
export const readyInputs = {
  ...completeInputs,
  min_count: z.number().int().min(0).max(100_000).default(1).describe("How many files must match"),
  newer_than: period("Seconds before the run's time. A file or marker that is older does not count").optional(),
};

export type ReadyQuestion = z.output<z.ZodObject<typeof readyInputs>> & { path: string };
