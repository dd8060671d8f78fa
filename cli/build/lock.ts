// The one lock of all deployed scripts: the versions in package-lock.json, in the form in which Windmill stores them.
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { PACKAGE_ROOT, sourcesIn } from "../sources.ts";

/** Kept in the repository, since a packed package has no package-lock.json to make it from. */
export const LOCK_FILE = join(PACKAGE_ROOT, "scripts", "scripts.lock");

const DIVIDER = "\n//bun.lock\n";
const IMPORT = /(^(?:import|export|\}).* from |^import |\bimport\()"((?:@[\w.-]+\/)?\w[\w.:-]*)([^"]*)"/gm;

interface Locked {
  version: string;
  integrity: string;
  dependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

export function readLock(): string {
  return readFileSync(LOCK_FILE, "utf8").replaceAll("\r\n", "\n");
}

export function packageJsonIn(lock: string): string {
  return lock.slice(0, lock.indexOf(DIVIDER));
}

/** Writes the locked version into each import, where the server reads it if it ever locks the script again. */
export function pinned(code: string, lock: string): string {
  const { dependencies } = JSON.parse(packageJsonIn(lock));
  const lazy = new Set<string>();
  const withVersions = code.replace(IMPORT, (whole, start: string, name: string, rest: string) => {
    if (isBuiltin(name)) return whole;
    if (!dependencies[name]) throw new Error(`${name} is not in scripts/scripts.lock; run \`npm run lock\``);
    const specifier = `"${name}@${dependencies[name]}${rest}"`;
    if (start === "import(") lazy.add(specifier);
    return start + specifier;
  });
  // Windmill takes a version back out of `import()` only if an import statement has the same text.
  return withVersions + [...lazy].map((specifier) => `import type {} from ${specifier};\n`).join("");
}

function importedPackages(): string[] {
  const code = sourcesIn("scripts", ".ts").map(({ file }) => readFileSync(file, "utf8"));
  const imports = code.join("\n").matchAll(IMPORT);
  return [...imports].map(([, , name = ""]) => name).filter((name) => !isBuiltin(name));
}

/** Indirect dependencies are named too, so that the list alone gives the same versions. */
export function lockFrom(packages: Record<string, Locked>, imported: string[]): string {
  const names = new Set(imported);
  const locked = (name: string): Locked => {
    const entry = packages[`node_modules/${name}`];
    if (!entry) throw new Error(`Scripts need ${name}, which is not in package-lock.json`);
    return entry;
  };
  for (const name of names) {
    for (const needed of Object.keys(locked(name).dependencies ?? {})) {
      if (packages[`node_modules/${name}/node_modules/${needed}`]) throw new Error(`${needed} has two versions`);
      names.add(needed);
    }
  }
  const sorted = [...names].sort();
  const dependencies = Object.fromEntries(sorted.map((name) => [name, locked(name).version]));
  return `${JSON.stringify({ dependencies }, null, 2)}\n${DIVIDER}{
  "lockfileVersion": 1,
  "configVersion": 1,
  "workspaces": {
    "": {
      "dependencies": {
${sorted.map((name) => `        "${name}": "${dependencies[name]}",`).join("\n")}
      },
    },
  },
  "packages": {
${sorted.map((name) => `    "${name}": ${bunEntry(name, locked(name))},`).join("\n\n")}
  }
}
`;
}

/** Spaced exactly as Bun writes it, so that a push sees no change after a relock. */
function bunEntry(name: string, locked: Locked): string {
  const optionalPeers = Object.keys(locked.peerDependencies ?? {}).filter(
    (peer) => locked.peerDependenciesMeta?.[peer]?.optional,
  );
  const { dependencies, peerDependencies } = locked;
  const details = { dependencies, peerDependencies, optionalPeers: optionalPeers.length ? optionalPeers : undefined };
  return JSON.stringify([`${name}@${locked.version}`, "", details, locked.integrity], null, 1)
    .replace(/\[\n */g, "[")
    .replace(/\n *\]/g, "]")
    .replace(/\n */g, " ");
}

export function currentLock(): string {
  const { packages } = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package-lock.json"), "utf8"));
  return lockFrom(packages, importedPackages());
}
