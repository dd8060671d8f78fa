// A script's parameters, as Windmill's own parser reads them.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { initSync, parse_deno } from "windmill-parser-wasm-ts";

export interface Parameter {
  name: string;
  /** `"float"`, `"bool"`, `{ str }`, `{ list }`, `{ object }`, `{ resource: "file_root" }` and so on. */
  typ: string | Record<string, unknown>;
  default: unknown;
  has_default: boolean;
}

export type Entrypoint = "main" | "preprocessor";

const wasm = createRequire(import.meta.url).resolve("windmill-parser-wasm-ts/windmill_parser_wasm_bg.wasm");
initSync({ module: readFileSync(wasm) });

export function parametersOf(file: string, entrypoint: Entrypoint): Parameter[] {
  const signature = JSON.parse(parse_deno(readFileSync(file, "utf8"), entrypoint));
  if (!signature.args) throw new Error(`Windmill cannot read ${file}: ${signature.error}`);
  return signature.args;
}

export function resourceTypeOf({ typ }: Parameter): string | undefined {
  return typeof typ === "object" && typeof typ.resource === "string" ? typ.resource : undefined;
}
