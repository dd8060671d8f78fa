import * as z from "zod";
import { InputError, SetupError } from "./errors.ts";

/**
 * Checks a script's arguments. Windmill checks none, hands on a missing flow input as null, an empty form field as
 * "" and every posted form field as text, so those are read as their sender meant them first.
 */
export function readInput<Shape extends z.ZodRawShape>(
  input: z.ZodObject<Shape>,
  args: unknown,
): z.output<z.ZodObject<Shape>> {
  const parsed = input.safeParse(asMeant(input, args) ?? {}, { error: sayRequired });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const path = issue?.path.map(String) ?? [];
  const problem = issue?.message ?? "is not valid";
  const field = input.shape[path[0] ?? ""];
  if (field && isResource(field)) throw new SetupError(`Resource ${path.join(".")}: ${problem}`);
  throw new InputError(path.join(".") || "input", problem);
}

function sayRequired(issue: z.core.$ZodRawIssue): string | undefined {
  return issue.input === undefined ? "is required" : undefined;
}

function isResource(field: z.core.$ZodType): boolean {
  return String(z.globalRegistry.get(unwrap(field))?.format).startsWith("resource-");
}

function unwrap(schema: z.core.$ZodType): z.core.$ZodType {
  return schema instanceof z.ZodOptional || schema instanceof z.ZodDefault ? unwrap(schema.unwrap()) : schema;
}

const FLAG_WORDS = new Map([
  ...["true", "on", "yes", "1"].map((word) => [word, true] as const),
  ...["false", "off", "no", "0"].map((word) => [word, false] as const),
]);

function asMeant(schema: z.core.$ZodType, value: unknown): unknown {
  if (value === null || value === undefined || (typeof value === "string" && value.trim() === "")) return undefined;
  const wanted = unwrap(schema);
  if (wanted instanceof z.ZodObject && typeof value === "object" && !Array.isArray(value)) {
    const fields = Object.entries<z.core.$ZodType>(wanted.shape);
    const read = fields.map(([name, field]) => [name, asMeant(field, Reflect.get(value, name))]);
    return { ...value, ...Object.fromEntries(read) };
  }
  if (wanted instanceof z.ZodString && typeof value === "number") return String(value);
  if (typeof value !== "string") return value;
  const typed = value.normalize("NFKC").trim().toLowerCase();
  if (wanted instanceof z.ZodNumber) return /^-?\d+(\.\d+)?$/.test(typed) ? Number(typed) : value;
  if (wanted instanceof z.ZodBoolean) return FLAG_WORDS.get(typed) ?? value;
  if (wanted instanceof z.ZodEnum) return typed;
  return value;
}
