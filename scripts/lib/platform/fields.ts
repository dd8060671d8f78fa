// Inputs and resource fields. Each is a zod schema whose description and metadata become Windmill's form.
import { closest } from "fastest-levenshtein";
import * as z from "zod";
import { readIsoDay } from "./calendar.ts";
import { hide } from "./secrets.ts";

/** Text that is drawn as a password field, and masked in logs and errors. */
export function secret(help: string, text: z.ZodString = z.string()): z.ZodString {
  return text
    .overwrite((value) => {
      hide(value);
      return value;
    })
    .meta({ description: help, password: true });
}

/** An API key or id: spaces and line ends around it come from pasting, and are never part of it. */
export function pastedSecret(help: string): z.ZodString {
  return secret(help, z.string().trim());
}

export function count(help: string, most: number): z.ZodNumber {
  return z.number().int().min(1).max(most).describe(help);
}

export function seconds(help: string): z.ZodNumber {
  return z.number().min(0).describe(help);
}

export function flag(help: string): z.ZodDefault<z.ZodBoolean> {
  return z.boolean().default(false).describe(help);
}

/** A calendar day, handed on as `YYYY-MM-DD`. */
export function day(help: string): z.ZodString {
  return z
    .string()
    .overwrite((text) => readIsoDay(text) ?? text)
    .refine((text) => readIsoDay(text) !== undefined, "must be a real date, written YYYY-MM-DD or YYYYMMDD")
    .describe(help);
}

export function httpUrl(help: string): z.ZodString {
  return z
    .string()
    .trim()
    .overwrite((url) => url.replace(/\/+$/, ""))
    .refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), "must be an http:// or https:// address")
    .describe(help);
}

/** A Windmill resource type. The build writes its definition from these fields, and forms draw it as a picker. */
export function resource<Shape extends z.ZodRawShape>(type: string, help: string, fields: Shape): z.ZodObject<Shape> {
  const error = (issue: z.core.$ZodRawIssue): string | undefined =>
    issue.code === "unrecognized_keys" ? unknownKey(issue.keys[0] ?? "", Object.keys(fields)) : undefined;
  return z.strictObject(fields, { error }).meta({ description: help, format: `resource-${type}` });
}

/** A misspelt key would otherwise leave its default in force, in silence. */
export function unknownKey(key: string, known: string[]): string {
  const shown = key.slice(0, 40);
  return `"${shown}" is not one of its fields. The nearest is ${closest(shown.toLowerCase(), known)}`;
}
