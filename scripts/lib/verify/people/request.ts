// What an operator types to find or erase a person is personal data too.
import * as z from "zod";
import { InputError, SetupError } from "../../platform/errors.ts";
import { type Form, runScript } from "../../platform/form.ts";
import { readInput } from "../../platform/input.ts";
import { storedArgs } from "../../platform/windmill.ts";
import { invoiceStore } from "../../records/invoice_store.resource.ts";
import { type Fields, readFields, unknownFields } from "../intake/fields.ts";
import { unseal } from "../intake/sealing.ts";
import { WIPE_AFTER, wipeThisRun } from "./run_history.ts";

export const sealedInput = z.string().optional().describe("A webhook's fields, as the preprocessor encrypted them.");

function refuseUnknown(fields: Fields, known: string[]): void {
  const [unknown] = unknownFields(fields, known);
  if (unknown) throw new InputError(unknown, "is no input of this flow");
}

/**
 * Windmill drops an argument that is no input, and a misspelt dry_run must not erase anyone. So this reads what was
 * given to `flow`, or else to this script.
 */
export async function refuseUnknownInputs(flow: string, form: Form): Promise<void> {
  const { WM_FLOW_PATH, WM_FLOW_JOB_ID, WM_JOB_ID } = process.env;
  const isStep = WM_FLOW_PATH === `f/fantail/${flow}`;
  const given = await storedArgs(isStep ? WM_FLOW_JOB_ID : WM_JOB_ID);
  // The flow always works on f/fantail/invoice_store, whichever is asked for.
  const known = Object.keys(form.input.shape).filter((name) => !isStep || name !== "invoice_store");
  // Windmill's own arguments look like _ENTRYPOINT_OVERRIDE.
  refuseUnknown(given, [...known, ...Object.keys(given).filter((name) => /^_[A-Z_]+$/.test(name))]);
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
  const json = await unseal(args.sealed, invoice_store);
  if (!json) throw new SetupError("The preprocessor could not encrypt the request; its log says why.");
  const fields = readFields(json);
  refuseUnknown(fields, Object.keys(form.input.shape));
  return runScript(form, { ...args, ...fields, invoice_store: args.invoice_store }, work);
}
