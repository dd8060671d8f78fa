import * as z from "zod";
import { defineForm } from "../lib/platform/form.ts";
import { log, safeError } from "../lib/platform/secrets.ts";
import { eventAsSent, readResource } from "../lib/verify/intake/receive.ts";
import { seal } from "../lib/verify/intake/sealing.ts";

export const form = defineForm({
  summary: "Step: encrypt a request about a person",
  description: "The preprocessor of find_records and erase_person. Windmill stores its result in place of the request.",
  input: { event: z.looseObject({}).describe("The request.") },
});

/** Never throws: Windmill would then keep the request, with the caller's token in it. */
// biome-ignore lint/correctness/noUnusedFunctionParameters: Windmill picks the request's format by this name
export async function preprocessor(event: object): Promise<{ sealed: string }> {
  try {
    const [store, { body }] = await Promise.all([readResource("invoice_store"), eventAsSent()]);
    return { sealed: await seal(body ?? {}, store) };
  } catch (error) {
    log(`The request was dropped, since it could not be encrypted. ${safeError(error)}`);
    return { sealed: "dropped" };
  }
}
