import * as z from "zod";
import { readInput } from "./input.ts";
import { safeError } from "./secrets.ts";

/** What Windmill shows of a script. Every entry script exports one as `form`; the build turns it into its metadata. */
export interface Form<Shape extends z.ZodRawShape = z.ZodRawShape> {
  summary: string;
  description: string;
  input: z.ZodObject<Shape>;
}

export function defineForm<Shape extends z.ZodRawShape>(form: {
  summary: string;
  description: string;
  input: Shape;
}): Form<Shape> {
  return { ...form, input: z.object(form.input) };
}

/** The body of every `main`: checks the arguments, does the work, and lets no secret out in an error. */
export async function runScript<Shape extends z.ZodRawShape, Result>(
  form: Form<Shape>,
  args: Record<keyof Shape, unknown>,
  work: (input: z.output<z.ZodObject<Shape>>) => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await work(readInput(form.input, args));
  } catch (error) {
    throw safeError(error);
  }
}
