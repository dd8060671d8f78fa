// Finds the statements of lib/ that an entry script needs, and names under which they can share one file.
import { isAbsolute } from "node:path";
import { type Mention, type Module, type Origin, readModule, type Statement } from "./module.ts";

/** A top-level name of one of our files, or an export of a package. */
export interface Binding extends Origin {
  statements: Statement[];
  /** Needed as a value, and not only for its type. */
  isRun: boolean;
  /** The entry script declares or imports it. */
  isEntrys: boolean;
  /** What each file that uses it calls it. */
  users: Map<Module, string>;
  /** Its name in the joined file. */
  alias: string;
}

export interface Linked {
  entry: Module;
  /** The files of lib/, each after those that it loads. */
  modules: Module[];
  statements: Set<Statement>;
  bindings: Binding[];
  bindingOf(module: Module, mention: Mention): Binding | undefined;
}

const modules = new Map<string, Module>();

function moduleAt(file: string): Module {
  if (!modules.has(file)) modules.set(file, readModule(file));
  return modules.get(file) as Module;
}

export function link(file: string): Linked {
  const entry = moduleAt(file);
  const statements = new Set<Statement>();
  const bindings = new Map<string, Binding>();
  const running = new Set<string>();

  function bindingOf(module: Module, mention: Mention): Binding | undefined {
    const origin = originOf(module, mention);
    if (!origin) return undefined;
    const key = `${origin.from} ${origin.name}`;
    if (!bindings.has(key)) {
      const declarations = isAbsolute(origin.from) ? declarationsOf(moduleAt(origin.from), origin.name) : [];
      const unused = { isRun: false, isEntrys: false, users: new Map(), alias: "" };
      bindings.set(key, { ...origin, statements: declarations, ...unused });
    }
    return bindings.get(key);
  }

  function keep(module: Module, statement: Statement): void {
    if (statements.has(statement)) return;
    statements.add(statement);
    for (const mention of statement.mentions) {
      const binding = bindingOf(module, mention);
      if (!binding) continue;
      const isMember = binding.name !== "*" && module.imports.get(mention.name)?.name === "*";
      binding.users.set(module, isMember ? "" : mention.name);
      binding.isEntrys ||= module === entry;
      binding.isRun ||= !mention.inType;
      if (!isAbsolute(binding.from)) continue;
      const home = moduleAt(binding.from);
      binding.users.set(home, binding.name);
      for (const needed of binding.statements) if (binding.isRun || needed.kind === "type") keep(home, needed);
      if (binding.isRun) run(home);
    }
  }

  function run(module: Module): void {
    if (running.has(module.file)) return;
    running.add(module.file);
    for (const statement of module.statements) if (statement.declares.length === 0) keep(module, statement);
  }

  for (const statement of entry.statements) keep(entry, statement);
  const all = [...bindings.values()];
  const homes = all.map(({ from }) => from).filter(isAbsolute);
  const used = inLoadOrder([file, ...homes]).filter((module) => homes.includes(module.file) && module !== entry);
  chooseAliases(all, entry, [entry, ...used], statements);
  return { entry, modules: used, statements, bindings: all, bindingOf };
}

function declarationsOf(module: Module, name: string): Statement[] {
  return module.statements.filter(({ declares }) => declares.includes(name));
}

/** A local that shadows a top-level name counts as that name. Both are renamed alike, so no scope need be known. */
function originOf(module: Module, { name, member }: Pick<Mention, "name" | "member">): Origin | undefined {
  const imported = module.imports.get(name);
  if (!imported) return declarationsOf(module, name).length > 0 ? { from: module.file, name } : undefined;
  if (!isAbsolute(imported.from)) return imported;
  const wanted = imported.name === "*" ? member?.name : imported.name;
  const origin = wanted === undefined ? undefined : originOf(moduleAt(imported.from), { name: wanted });
  if (!origin) throw new Error(`${module.file} uses ${name} in a way that cannot be inlined; import it by { name }`);
  return origin;
}

function inLoadOrder(files: string[], seen = new Set<string>()): Module[] {
  return files.flatMap((file) => {
    if (seen.has(file)) return [];
    seen.add(file);
    return [...inLoadOrder(moduleAt(file).loads, seen), moduleAt(file)];
  });
}

/** Each keeps its name unless that would hide another, or a global, or be hidden by a local where it is used. */
function chooseAliases(bindings: Binding[], entry: Module, files: Module[], kept: Set<Statement>): void {
  const written = new Map(
    files.map((module) => {
      const mentions = module.statements.filter((one) => kept.has(one)).flatMap((one) => one.mentions);
      return [module, new Set(mentions.map(({ name }) => name))];
    }),
  );
  const isGlobalIn = (module: Module, name: string): boolean =>
    name in globalThis && !module.imports.has(name) && declarationsOf(module, name).length === 0;
  const taken = new Set([...written].flatMap(([module, names]) => [...names].filter((one) => isGlobalIn(module, one))));

  for (const binding of bindings.toSorted((a, b) => Number(b.isEntrys) - Number(a.isEntrys))) {
    const isFree = (name: string): boolean =>
      !taken.has(name) && [...binding.users].every(([user, local]) => local === name || !written.get(user)?.has(name));
    const wanted = binding.users.get(entry) || [...binding.users.values()].findLast(Boolean) || binding.name;
    binding.alias = wanted;
    for (let number = 2; !isFree(binding.alias); number++) binding.alias = `${wanted}${number}`;
    taken.add(binding.alias);
  }
}
