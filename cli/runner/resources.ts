// Windmill's resources API: the --resources file, and the `state` resources in which alerts and files are remembered.
import { linkSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { homedir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { ifPresent } from "../../scripts/lib/platform/paths.ts";
import { workspaceFolder, writeWhole } from "./history.ts";
import type { Run } from "./job.ts";
import { isRecord } from "./json.ts";
import { fileNameFor } from "./private-folder.ts";

interface State {
  value: unknown;
  edited_at: string;
}

const FOLDER = join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "fantail");

export const RESOURCE_ROUTES: Record<string, (run: Run, rest: string, request: IncomingMessage) => unknown> = {
  "resources/get_value/": (run, path) => {
    const value = run.resources[path] ?? stateAt(run, path)?.value;
    if (value === undefined) throw new Error(`Resource ${path} not found`);
    return value;
  },
  "resources/list": (run, _rest, request) => {
    const query = new URL(request.url ?? "", "http://127.0.0.1").searchParams;
    const [start, type] = [query.get("path_start"), query.get("resource_type")];
    // The file gives no types. A path that Windmill proposes ends in one.
    if (type) return Object.keys(run.resources).flatMap((path) => (path.endsWith(type) ? [{ path }] : []));
    const paths = start ? readdirSync(folderOf(run, start)).map(decodeURIComponent) : [];
    return paths.flatMap((path) => {
      const state = start && path.startsWith(start) && stateAt(run, path);
      return state ? [{ path, edited_at: state.edited_at }] : [];
    });
  },
  "resources/create": async (run, _rest, request) => {
    const { path, value } = (await json(request)) as { path: string; value: unknown };
    // A link fails if the name is taken, as Windmill does.
    keep(run, path, value, linkSync);
  },
  "resources/update_value/": async (run, path, request) =>
    keep(run, path, ((await json(request)) as { value: unknown }).value, renameSync),
  "resources/delete/": (run, path) => rmSync(fileOf(run, path), { force: true }),
};

/**
 * Runs that alert the same address share their alerts, so that one started by cron does not alert every hour. Other
 * states belong to the working folder, and outlast a restart of the machine.
 */
function folderOf({ resources }: Run, path: string): string {
  const settings = resources["f/fantail/settings"];
  const owner = path.startsWith("f/fantail/alerts/") ? isRecord(settings) && settings.alert_url : process.cwd();
  if (!owner) return workspaceFolder("alerts");
  const folder = join(FOLDER, fileNameFor(String(owner)));
  mkdirSync(folder, { recursive: true });
  return folder;
}

function fileOf(run: Run, path: string): string {
  return join(folderOf(run, path), encodeURIComponent(path));
}

function stateAt(run: Run, path: string): State | undefined {
  return ifPresent(() => JSON.parse(readFileSync(fileOf(run, path), "utf8")));
}

function keep(run: Run, path: string, value: unknown, place: typeof renameSync): void {
  writeWhole(fileOf(run, path), { value, edited_at: new Date().toISOString() }, place);
}
