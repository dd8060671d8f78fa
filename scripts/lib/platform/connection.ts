// A sensor's service is a stored resource, named by reference. With an inline value, a caller could pair a stored
// secret ("$var:...") with a host of their own.
import * as z from "zod";
import { InputError, SetupError } from "./errors.ts";
import { readInput } from "./input.ts";
import { api } from "./windmill.ts";

/** A reference to a resource or a variable: its kind, and its path. */
export const REFERENCE = /^\$(res|var):([fug](?:\/[\p{L}\p{N}_@-][\p{L}\p{N}_.@-]*){2,})$/u;
const BY_REFERENCE = 'must be a reference to a resource, such as "$res:f/team/warehouse", and never its value';

/** Gives the resource's path. Wrap it in `verbatim`, and give the flow's input the picker's `type` and `format`. */
export function connectionField(help: string): z.ZodString {
  return z
    .string({ error: ({ input }) => (input === undefined ? undefined : BY_REFERENCE) })
    .trim()
    .refine((reference) => REFERENCE.exec(reference)?.[1] === "res", BY_REFERENCE)
    .overwrite((reference) => reference.slice("$res:".length))
    .describe(help);
}

/** The resource at `path`, read with the job's own permissions. Fields made with `secret` are masked from then on. */
export async function readConnection<Shape extends z.ZodRawShape>(
  path: string,
  fields: z.ZodObject<Shape>,
): Promise<z.output<z.ZodObject<Shape>>> {
  const value = await api<unknown>(`resources/get_value_interpolated/${path}`).catch(async (error) => {
    // Windmill answers 401 both while its database is away and to a user who may not read the resource.
    const visible = await api<{ path: string }[]>("resources/list", { searchParams: { path_start: path } });
    if (error instanceof SetupError || visible.some((resource) => resource.path === path)) throw error;
    throw new SetupError(`This user may not read the resource ${path}`);
  });
  try {
    return readInput(fields, value);
  } catch (error) {
    throw error instanceof InputError ? new SetupError(`Resource ${path}, ${error.message}`) : error;
  }
}
