// A script's parameters, as Windmill's own parser reads them.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { extname } from "node:path";
import * as py from "windmill-parser-wasm-py";
import * as regex from "windmill-parser-wasm-regex";
import * as ts from "windmill-parser-wasm-ts";

export interface Parameter {
  name: string;
  /** `"float"`, `"bool"`, `{ str }`, `{ list }`, `{ object }`, `{ resource: "file_root" }` and so on. */
  typ: string | Record<string, unknown>;
  default: unknown;
  has_default: boolean;
}

export type Entrypoint = "main" | "preprocessor";

const PARSERS = {
  ".ts": { name: "ts", library: ts, parse: ts.parse_deno },
  ".py": { name: "py", library: py, parse: py.parse_python },
  ".sh": { name: "regex", library: regex, parse: regex.parse_bash },
};
const started = new Set<string>();

export function parametersOf(file: string, entrypoint: Entrypoint): Parameter[] {
  const { name, library, parse } = PARSERS[extname(file) as keyof typeof PARSERS];
  if (!started.has(name)) {
    const wasm = createRequire(import.meta.url).resolve(`windmill-parser-wasm-${name}/windmill_parser_wasm_bg.wasm`);
    library.initSync({ module: readFileSync(wasm) });
    started.add(name);
  }
  const signature = JSON.parse(parse(readFileSync(file, "utf8"), entrypoint));
  if (!signature.args) throw new Error(`Windmill cannot read ${file}: ${signature.error ?? "check its syntax"}`);
  return signature.args;
}

export function resourceTypeOf({ typ }: Parameter): string | undefined {
  return typeof typ === "object" && typeof typ.resource === "string" ? typ.resource : undefined;
}
