// Reads one TypeScript file of scripts/ into its imports and its top-level statements, as text with their comments.
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse } from "@babel/parser";

/** A name as another file or a package exports it. `*` stands for all its names. */
export interface Origin {
  /** A package, or the full path of a file. */
  from: string;
  name: string;
}

/** One place where a name is written, other than as a property. Offsets count from the start of its statement. */
export interface Mention {
  name: string;
  start: number;
  end: number;
  inType: boolean;
  /** As in `{ name }`. */
  isShorthand: boolean;
  /** The `b` of `a.b`, and where it ends. */
  member?: { name: string; end: number };
}

export interface Statement {
  /** With the comments and blank lines before it. */
  text: string;
  /** None, for a statement that is there for its effect. */
  declares: string[];
  kind: "type" | "function" | "value";
  /** Where the word `export` stands. */
  exportAt?: number;
  mentions: Mention[];
}

export interface Module {
  file: string;
  /** The comment above the imports. */
  heading: string;
  /** By local name. Names that are exported straight on are among them. */
  imports: Map<string, Origin>;
  /** The files that it loads, in order. */
  loads: string[];
  statements: Statement[];
}

// biome-ignore lint/suspicious/noExplicitAny: every kind of syntax node is walked alike
type Node = any;

const TYPE_DECLARATIONS = new Set(["TSInterfaceDeclaration", "TSTypeAliasDeclaration"]);
const FUNCTIONS = new Set(["FunctionDeclaration", "TSDeclareFunction"]);
const TYPE_PARTS = new Set(["typeAnnotation", "returnType", "typeParameters", "superTypeParameters", "implements"]);
const NAME_PARTS = new Set(["key", "property", "label", "meta", "qualifier"]);

export function readModule(file: string): Module {
  const source = readFileSync(file, "utf8").replaceAll("\r\n", "\n");
  const body: Node[] = parse(source, { sourceType: "module", plugins: ["typescript"], attachComment: false }).program
    .body;
  const module: Module = { file, heading: "", imports: new Map(), loads: [], statements: [] };
  let start = 0;
  for (const node of body) {
    const end = node.end + (/^ *\/\/.*/.exec(source.slice(node.end))?.[0].length ?? 0);
    if (node.type === "ImportDeclaration" || (node.type === "ExportNamedDeclaration" && node.source)) {
      if (start === 0) module.heading = source.slice(0, node.start).trim();
      addImports(module, node);
    } else {
      if (node.type.startsWith("Export") && !(node.type === "ExportNamedDeclaration" && node.declaration)) {
        throw new Error(`${file} must export each name where it is declared`);
      }
      module.statements.push(statementOf(node, source.slice(start, end), start));
    }
    start = end;
  }
  return module;
}

function addImports(module: Module, node: Node): void {
  const isOurs = node.source.value.startsWith(".");
  const from = isOurs ? resolve(dirname(module.file), node.source.value) : node.source.value;
  if (node.specifiers.length === 0) throw new Error(`${module.file} must import ${node.source.value} by name`);
  if (isOurs && (node.importKind ?? node.exportKind) !== "type") module.loads.push(from);
  for (const { type, local, imported, exported } of node.specifiers) {
    const name = { ImportDefaultSpecifier: "default", ImportNamespaceSpecifier: "*" }[type as string];
    module.imports.set((exported ?? local).name, { from, name: name ?? (imported ?? local).name });
  }
}

function statementOf(node: Node, text: string, offset: number): Statement {
  const declaration = node.declaration ?? node;
  const isType = TYPE_DECLARATIONS.has(declaration.type);
  const patterns = (declaration.declarations ?? [declaration]).map(({ id }: Node) => id);
  const declared = mentionsIn(patterns, offset, false).filter(({ inType }) => !inType);
  return {
    text,
    declares: declared.map(({ name }) => name),
    kind: isType ? "type" : FUNCTIONS.has(declaration.type) ? "function" : "value",
    exportAt: node.declaration ? node.start - offset : undefined,
    mentions: mentionsIn(declaration, offset, isType).sort((a, b) => a.start - b.start),
  };
}

function mentionsIn(node: Node, offset: number, inType: boolean, parent?: Node): Mention[] {
  if (Array.isArray(node)) return node.flatMap((child) => mentionsIn(child, offset, inType, parent));
  if (typeof node?.type !== "string" || node.type === "PrivateName") return [];
  const found = Object.entries<Node>(node).flatMap(([part, child]) => {
    const isName = part === "right" ? node.type === "TSQualifiedName" : NAME_PARTS.has(part) && !node.computed;
    return isName ? [] : mentionsIn(child, offset, inType || TYPE_PARTS.has(part), node);
  });
  if (node.shorthand && found[0]) found[0].isShorthand = true;
  if (node.type !== "Identifier") return found;
  const member = parent?.type === "TSQualifiedName" ? parent.right : !parent?.computed && parent?.property;
  const start = node.start - offset;
  found.push({
    name: node.name,
    start,
    end: start + node.name.length,
    inType,
    isShorthand: false,
    member: member ? { name: member.name, end: member.end - offset } : undefined,
  });
  return found;
}
