// Makes an entry script into one file: its own source, and the statements of lib/ that it uses, as they are written.
//
// lib/ is not deployed as scripts of its own, because Windmill answers each deployed import by relocking everything
// that imports it, once for every chain of imports: over a thousand jobs a push, each unpinning versions.
import { isAbsolute, relative, sep } from "node:path";
import { PACKAGE_ROOT, type Source } from "../sources.ts";
import { type Binding, type Linked, link } from "./link.ts";
import type { Module, Statement } from "./module.ts";

export function inlined(script: Source): string {
  const linked = link(script.file);
  const { entry, modules, bindings } = linked;
  const own = (isWanted: (statement: Statement) => boolean): string =>
    entry.statements
      .filter(isWanted)
      .map((statement) => written(statement, entry, linked))
      .join("")
      .trim();
  // Constants are not hoisted, so the script's own come after those of lib/ that they are made from.
  const constants = own(({ kind }) => kind === "value");
  return `${[
    `// Built from fantail's ${shortPath(entry)}. The next push replaces any change made here.`,
    entry.heading,
    packageImports(bindings.filter(({ from }) => !isAbsolute(from))),
    own(({ kind }) => kind !== "value"),
    ...modules.map((module) => section(module, linked)),
    constants && `${rule(entry)}\n\n${constants}`,
  ]
    .filter(Boolean)
    .join("\n\n")}\n`;
}

function shortPath({ file }: Module): string {
  return relative(PACKAGE_ROOT, file).replaceAll(sep, "/");
}

function rule(module: Module): string {
  return `// ---- ${shortPath(module)} ----`;
}

function section(module: Module, linked: Linked): string {
  const kept = module.statements.filter((statement) => linked.statements.has(statement));
  // A value of which only the type is used is not run: it could load a library that the script has no use for.
  const stubs = linked.bindings
    .filter(({ from, isRun, statements }) => from === module.file && !isRun && statements.some(isValue))
    .map(({ alias, statements }) => {
      const isClass = statements.some(({ text }) => /^(export )?(abstract )?class /m.test(text));
      return `declare const ${alias}: any;${isClass ? `\ntype ${alias} = any;` : ""}`;
    });
  const code = kept.map((statement) => written(statement, module, linked)).join("");
  const parts = [stubs.join("\n"), code.trim()].filter(Boolean);
  return parts.length === 0 ? "" : [[rule(module), module.heading].join("\n").trim(), ...parts].join("\n\n");
}

function isValue({ kind }: Statement): boolean {
  return kind !== "type";
}

function written(statement: Statement, module: Module, { entry, bindings, bindingOf }: Linked): string {
  let { text } = statement;
  for (const mention of statement.mentions.toReversed()) {
    const binding = bindingOf(module, mention);
    if (!binding) continue;
    const end =
      binding.name !== "*" && module.imports.get(mention.name)?.name === "*" ? mention.member?.end : undefined;
    const key = mention.isShorthand && binding.alias !== mention.name ? `${mention.name}: ` : "";
    text = text.slice(0, mention.start) + key + binding.alias + text.slice(end ?? mention.end);
  }
  if (module === entry || statement.exportAt === undefined) return text;
  const [comment, code] = [text.slice(0, statement.exportAt), text.slice(statement.exportAt + "export ".length)];
  // Windmill reads `main`'s types from the top level. It takes those that it cannot see there for resources.
  const isInSignature = bindings.some((binding) => binding.isEntrys && binding.statements.includes(statement));
  return statement.kind === "type" && isInSignature ? `${comment}declare global {\n${code}\n}` : comment + code;
}

function packageImports(bindings: Binding[]): string {
  const packages = [...new Set(bindings.map(({ from }) => from))].sort();
  const lines = packages.flatMap((from) => {
    const used = bindings.filter((binding) => binding.from === from);
    const start = used.some(({ isRun }) => isRun) ? "import" : "import type";
    const named = used
      .filter(({ name }) => name !== "*")
      .map(({ name, alias, isRun }) => {
        const clause = name === alias ? name : `${name} as ${alias}`;
        return isRun || start === "import type" ? clause : `type ${clause}`;
      });
    const whole = used.filter(({ name }) => name === "*").map(({ alias }) => `* as ${alias}`);
    const clauses = [...whole, ...(named.length > 0 ? [`{ ${named.sort().join(", ")} }`] : [])];
    return clauses.map((clause) => `${start} ${clause} from "${from}";`);
  });
  return lines.join("\n");
}
