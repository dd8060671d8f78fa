// Windmill replaces "$var:..." and "$res:..." with the secret, at any depth of a script's arguments. So a flow hands
// on what a caller typed as JSON text, with `JSON.stringify(flow_input.name)`, and the script reads it back.
import * as z from "zod";
import { InputError } from "./errors.ts";
import { readInput } from "./input.ts";

const LONGEST = 100_000;

type Verbatim<Field extends z.ZodType> = z.ZodType<z.output<Field>, string | undefined>;

/** An input that arrives as JSON text, and is then read as `field`. */
export function verbatim<Field extends z.ZodType>(field: Field): Verbatim<Field> {
  return decoded(field, (json) => JSON.parse(json));
}

/** Text that may also arrive as it is: from a person who runs the script alone, or from a run of version 0.1. */
export function verbatimOrPlain<Field extends z.ZodType>(field: Field): Verbatim<Field> {
  // 2024 and [12] are JSON too, but mean themselves.
  return decoded(field, (text) => (/"|^null$/.test(text) ? parsedIfText(text) : text));
}

function decoded<Field extends z.ZodType>(field: Field, decode: (text: string) => unknown): Verbatim<Field> {
  const text = z
    .string({ error: ({ input }) => (input === undefined ? undefined : "must be text") })
    .max(LONGEST, `must be ${LONGEST} characters at most`);
  const isOptional = field.safeParse(undefined).success;
  return z
    .pipe(
      isOptional ? text.default("null").meta({ default: undefined }) : text,
      z.transform((json: string, context) => {
        try {
          return readInput(z.object({ value: field as z.ZodType }), { value: decode(json) }).value;
        } catch (error) {
          const message = error instanceof InputError ? error.message.replace(/^\S+ /, "") : "must be JSON text";
          context.issues.push({ code: "custom", message, input: json });
          return z.NEVER;
        }
      }),
    )
    .describe(field.description ?? "") as Verbatim<Field>;
}

/** A JSON object, which a form's text box or a posted form gives as text. */
export function jsonObject(help: string): z.ZodType<Record<string, unknown>> {
  const object = z.record(z.string(), z.unknown(), 'must be a JSON object, such as {"name": "value"}');
  return z.preprocess(parsedIfText, object).describe(help);
}

function parsedIfText(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : (value ?? {});
  } catch {
    return value;
  }
}
