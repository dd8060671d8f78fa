// What an operator types to find or erase a person is personal data too.
import * as z from "zod";
import { codeCipher, readSealed } from "../../ministry/card_code.ts";
import { InputError, SetupError } from "../../platform/errors.ts";
import { type Form, runScript } from "../../platform/form.ts";
import { readInput } from "../../platform/input.ts";
import { invoiceStore, type StoreSettings } from "../../records/invoice_store.resource.ts";
import { readFields, unknownFields } from "../intake/fields.ts";
import { WIPE_AFTER, wipeThisRun } from "./run_history.ts";

export const sealedInput = z.string().optional().describe("A webhook's fields, as the preprocessor encrypted them.");

export function cipherOf({ secret_key, uri }: StoreSettings): ReturnType<typeof codeCipher> {
  return codeCipher(`${secret_key ?? ""} ${uri}`);
}

/** As `runScript`, with a webhook's fields opened, and with the run wiped afterwards. */
export async function runAboutPerson<Shape extends z.ZodRawShape, Result>(
  form: Form<Shape>,
  args: Record<keyof Shape, unknown> & { invoice_store: unknown; sealed?: string },
  work: (input: z.output<z.ZodObject<Shape>>) => Promise<Result>,
): Promise<Result> {
  await wipeThisRun(WIPE_AFTER.lookup);
  if (!args.sealed) return runScript(form, args, work);
  const { invoice_store } = readInput(z.object({ invoice_store: invoiceStore }), args);
  const bytes = readSealed(args.sealed);
  const json = bytes && (await cipherOf(invoice_store).decrypt(bytes));
  if (!json) throw new SetupError("The preprocessor could not encrypt the request; its log says why.");
  const fields = readFields(json);
  // A misspelt dry_run must not erase anyone.
  const [unknown] = unknownFields(fields, Object.keys(form.input.shape));
  if (unknown) throw new InputError(unknown, "is no input of this flow");
  return runScript(form, { ...args, ...fields, invoice_store: args.invoice_store }, work);
}
