import * as z from "zod";
import { InputError, revived } from "../lib/platform/errors.ts";
import { defineForm } from "../lib/platform/form.ts";
import { type Answer, answer, type Refusal } from "../lib/verify/intake/answer.ts";
import { wipeSoon } from "../lib/verify/intake/wipe.ts";

export const form = defineForm({
  summary: "Answer a failed carrier request",
  description: "The error handler of bind_carrier. It hands a refusal on, and has an unencrypted request wiped.",
  input: {
    failed: z
      .looseObject({ error: z.object({ name: z.string(), message: z.string(), step_id: z.string().optional() }) })
      .describe("The result of the step that failed."),
    in_clear: z.boolean().default(false).describe("The run's arguments hold the verification code."),
  },
});

export async function main(failed: object, in_clear: boolean = false): Promise<Answer> {
  return answer(form, { failed, in_clear }, async ({ failed, in_clear }) => {
    if ("wm_status_code" in failed) return failed as unknown as Refusal;
    await wipeSoon(in_clear);
    // Windmill fails a job, before it starts, over a "$var:…" or "$res:…" in its arguments that names nothing.
    if (failed.error.step_id !== "preprocessor" || !/not found/i.test(failed.error.message))
      throw revived(failed.error);
    const field = /for `(\w+)`/.exec(failed.error.message)?.[1] ?? "body";
    throw new InputError(field, "must not start with $var: or $res:");
  });
}
