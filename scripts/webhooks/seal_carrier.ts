import { randomUUID } from "node:crypto";
import { getResource, JobService } from "windmill-client";
import * as z from "zod";
import { codeCipher } from "../lib/ministry/card_code.ts";
import { defineForm } from "../lib/platform/form.ts";
import { log, safeError } from "../lib/platform/secrets.ts";
import { LONGEST_SUBMISSION } from "../lib/verify/intake/fields.ts";

export const form = defineForm({
  summary: "Encrypt a posted carrier",
  description: "The preprocessor of bind_carrier. Windmill stores what it returns in place of the request.",
  input: { event: z.looseObject({}).describe("The request.") },
});

/** Never throws: Windmill would then keep the request, with the code and the caller's token in it. */
// biome-ignore lint/correctness/noUnusedFunctionParameters: Windmill picks the request's format by this name
export async function preprocessor(event: object): Promise<{ sealed: string }> {
  try {
    const [store, body] = await Promise.all([getResource("f/fantail/invoice_store"), bodyAsSent()]);
    // One character over the limit is enough for the next step to refuse it.
    const fields = JSON.stringify(body ?? {}).slice(0, LONGEST_SUBMISSION + 1);
    // Without a secret_key the next step fails, and says so; the request must not be readable meanwhile.
    return { sealed: await codeCipher(String(store.secret_key || randomUUID())).encrypt(fields) };
  } catch (error) {
    log(`The request was dropped, since it could not be encrypted: ${safeError(error).name}`);
    return { sealed: "" };
  }
}

/** In the event that it hands over, Windmill has already replaced any "$var:…" that the caller typed with the secret that it names. */
async function bodyAsSent(): Promise<unknown> {
  const args = await JobService.getJobArgs({
    workspace: process.env.WM_WORKSPACE ?? "",
    id: process.env.WM_JOB_ID ?? "",
  });
  return z.object({ event: z.object({ body: z.unknown() }) }).parse(args).event.body;
}
