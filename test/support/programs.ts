// Where the tests' servers come from. Run as a script, it installs what is missing, and fails if it cannot.
import { existsSync, readdirSync } from "node:fs";
import type { TestContext } from "vitest";
import { fromCondaForge, onPath } from "../../cli/server-binary.ts";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";

const debianPostgres = () =>
  existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).map((major) => `${DEBIAN_POSTGRES}/${major}/bin`) : [];

export const FINDERS = {
  PostgreSQL: async () =>
    onPath("postgres", debianPostgres()) ??
    // Root must start it as another user, who cannot reach root's cache.
    (process.getuid?.() === 0 ? undefined : fromCondaForge("postgres", "postgresql=18")),
  "MariaDB or MySQL": async () =>
    onPath("mariadbd", ["/usr/sbin"]) ?? onPath("mysqld") ?? fromCondaForge("mysqld", "mysql-server=9"),
  SeaweedFS: async () => onPath("weed") ?? fromCondaForge("weed", "seaweedfs=4"),
};

/** The program of a server that a test needs. Without one, the test is skipped, and says so. */
export async function programFor({ task, skip }: TestContext, server: keyof typeof FINDERS): Promise<string> {
  const program = await FINDERS[server]().catch((error) => console.warn(error.message));
  if (program) return program;
  console.warn(`SKIPPED, since this machine has no ${server}: ${task.file.name} > ${task.name}`);
  return skip(`needs ${server}`);
}

if (Reflect.get(import.meta, "main")) {
  for (const [server, find] of Object.entries(FINDERS)) {
    if (!(await find())) throw new Error(`The tests need ${server}. Put it, or micromamba, on PATH.`);
  }
}
