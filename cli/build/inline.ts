// Makes an entry script into one file: its own source, followed by the parts of lib/ that it uses.
//
// lib/ is not deployed as scripts of its own, because Windmill answers each deployed import by relocking everything
// that imports it, once for every chain of imports: over a thousand jobs a push, each unpinning versions.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { buildSync } from "esbuild";
import { PACKAGE_ROOT, type Source } from "../sources.ts";

const LIB_IMPORT = /^import (type )?\{([^}]*)\} from "(\.[^"]+)";\n/gm;
const PACKAGE_IMPORT = /^import\s[^;]*;\n/gm;
/** The name of a file under which only imports stood. */
const EMPTY_SECTION = /^\/\/ scripts\/.*\n\n/gm;
const DECLARATION = /^(?:export )?(?:async )?(?:function\*?|const|let|class) (\w+)/gm;

interface Imported {
  from: string;
  /** As written between the braces, such as `wait as pause`. */
  clause: string;
  local: string;
  isType: boolean;
}

export function inlined(script: Source): string {
  const source = readFileSync(script.file, "utf8").replaceAll("\r\n", "\n");
  const imported = [...source.matchAll(LIB_IMPORT)].flatMap(namesImported);
  const values = imported.filter(({ isType }) => !isType);
  const types = imported.filter(({ isType }) => isType);
  const own = source.replace(LIB_IMPORT, "");
  if (/(from |import\()"\./.test(own)) throw new Error(`${script.path} must import from lib/ by { name } only`);

  const library = bundle(script, values, [...topLevelNames(own), ...values.map(({ local }) => local)]);
  const [, head = "", body = ""] = /^((?:(?:\/\/.*|import\s[^;]*;)\n)*)\n*([\s\S]*)/.exec(own) ?? [];
  return [
    "// Built by fantail. The next push replaces any change made here.",
    `${head}const { ${values.map(({ local }) => local).join(", ")} } = library();`,
    body.trim(),
    "// What follows is compiled from fantail's scripts/lib.",
    // For Windmill's editor. Declared in the open, a resource's type would no longer be read as one.
    types.length > 0 && `declare global {\n${types.map(({ local }) => `  type ${local} = any;\n`).join("")}}`,
    [...new Set(library.match(PACKAGE_IMPORT))].join("").trim(),
    `function library() {\n${library.replace(PACKAGE_IMPORT, "").replace(EMPTY_SECTION, "").trim()}\n}\n`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function namesImported([, allTypes, clauses = "", from = ""]: RegExpExecArray): Imported[] {
  return clauses
    .split(",")
    .map((clause) => clause.trim())
    .filter(Boolean)
    .map((clause) => ({
      from,
      clause,
      local: clause.replace(/.* /, ""),
      isType: Boolean(allTypes) || clause.startsWith("type "),
    }));
}

function topLevelNames(source: string): string[] {
  const imports = (source.match(PACKAGE_IMPORT) ?? []).join("").replace(/"[^"]*"|\b(import|from|as|type)\b/g, "");
  return [...(imports.match(/\w+/g) ?? []), ...[...source.matchAll(DECLARATION)].map(([, name = ""]) => name)];
}

/** The body of a function that returns `values`, with its package imports still in it. None of them is named as in `taken`. */
function bundle(script: Source, values: Imported[], taken: string[]): string {
  // A bundler gives nothing the name of a global that the code mentions.
  const contents = [
    ...values.map(({ clause, from }) => `export { ${clause} } from "${from}";`),
    `function mentions() { return [${taken.join(", ")}]; }`,
  ].join("\n");
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: dirname(script.file), loader: "ts" },
    absWorkingDir: PACKAGE_ROOT,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    charset: "utf8",
    tsconfigRaw: {},
    write: false,
  });
  return (outputFiles[0]?.text ?? "").replace(
    /^export \{([^}]*)\};\s*$/m,
    (_, names: string) => `return {${names.replace(/(\w+) as (\w+)/g, "$2: $1")}};`,
  );
}
