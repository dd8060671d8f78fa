// Turns zod schemas into the JSON Schema that Windmill draws its forms from.
import { pathToFileURL } from "node:url";
import * as z from "zod";
import type { Form } from "../../scripts/lib/platform/form.ts";
import type { Property, Schema } from "../openflow.ts";
import type { Entrypoint } from "../signature.ts";
import { FOLDER, type Source, sourcesIn } from "../sources.ts";

export interface Described {
  summary: string;
  description: string;
  schema: Required<Schema>;
}

const AT_FIXED_PATH = ["invoice_store", "tw_einvoice", "file_root", "seoul_open_data", "callback"];

export async function describeScript(
  script: Source,
): Promise<Described & { entrypoint: Entrypoint; hasPreprocessor: boolean }> {
  const { form, main, preprocessor }: { form?: Form } & Partial<Record<Entrypoint, unknown>> = await import(
    pathToFileURL(script.file).href
  );
  if (!form) throw new Error(`${script.path} exports no form`);
  const { summary, description, input } = form;
  return {
    summary,
    description,
    schema: schemaOf(jsonSchema(input)),
    entrypoint: main ? "main" : "preprocessor",
    hasPreprocessor: Boolean(preprocessor),
  };
}

/** Every `resource(...)` that a `*.resource.ts` file of scripts/lib exports, by its type's name. */
export async function resourceTypes(): Promise<Map<string, Omit<Described, "summary">>> {
  const modules = await Promise.all(
    sourcesIn("scripts/lib", ".resource.ts").map(({ file }) => import(pathToFileURL(file).href)),
  );
  const objects = modules.flatMap(Object.values).filter((value) => value instanceof z.ZodObject);
  return new Map(
    objects.map(jsonSchema).flatMap((object) => {
      const type = resourceTypeIn(object);
      return type ? [[type, describeResource(type, object)]] : [];
    }),
  );
}

/** Windmill's form proposes a path of its own, and presets only one field as a secret. */
function describeResource(type: string, object: Property): Omit<Described, "summary"> {
  const schema = schemaOf(object);
  const secrets = Object.values(schema.properties).filter(({ password }) => password);
  if (secrets.length > 1) for (const field of secrets) field.description += " Set its switch to Secret.";
  const help = (object.description ?? "").replace(/\.?$/, ".");
  const path = AT_FIXED_PATH.includes(type) ? ` Save it at the path ${FOLDER}/${type}, where the flows look.` : "";
  return { description: help + path, schema };
}

export function resourceTypeIn({ format }: Property): string | undefined {
  return /^resource-(.+)/.exec(String(format))?.[1];
}

export function objectSchema(properties: Record<string, Property>, required: string[]): Required<Schema> {
  const header = { $schema: "https://json-schema.org/draft/2020-12/schema", type: "object" };
  return { ...header, order: Object.keys(properties), properties, required };
}

function jsonSchema(schema: z.ZodType): Property {
  return z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) as Property;
}

function schemaOf({ properties = {}, required = [] }: Property): Required<Schema> {
  const needed = required as string[];
  const fields = Object.entries(properties).map(([name, property]) => [name, fieldOf(property, needed.includes(name))]);
  return objectSchema(Object.fromEntries(fields), needed);
}

/**
 * Patterns are left out, since the form would refuse what the script goes on to read, such as spaces or a `$var:`.
 * So is a maximum, which turns a number's box into a slider.
 */
function fieldOf(property: Property, required = true): Property {
  const { type = "object", description, format, minimum, items } = property;
  const resource = resourceTypeIn(property);
  // An optional resource may not exist, and a reference to a missing one fails the job before it starts.
  if (resource) return { type, description, format, default: required ? `$res:${FOLDER}/${resource}` : undefined };
  return {
    type,
    description,
    title: property.title,
    placeholder: property.placeholder,
    default: property.default,
    enum: property.enum,
    password: property.password,
    min: minimum === Number.MIN_SAFE_INTEGER ? undefined : minimum,
    items: items ? fieldOf(items as Property) : undefined,
    ...(property.properties ? schemaOf(property) : {}),
  };
}
