// A throw-away workspace on the server that FANTAIL_TEST_WINDMILL names.
import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "../../cli/sources.ts";
import { wmill } from "../../cli/wmill.ts";

export interface Workspace {
  url: string;
  token: string;
  id: string;
}

/** The tests' MongoDB, stand-ins and files are on this machine's loopback, and a wrong address could be production. */
export function serverUrl(setting: string): string {
  const url = new URL(setting);
  if (/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) return url.origin;
  throw new Error(`FANTAIL_TEST_WINDMILL must be a scratch server on this machine's loopback, not ${url.hostname}`);
}

/** Calls the API. A path that starts with a slash is the server's; any other is the workspace's. */
export async function api({ url, token, id }: Workspace, method: string, path: string, body?: unknown) {
  const response = await fetch(`${url}/api${path.startsWith("/") ? "" : `/w/${id}/`}${path}`, {
    method,
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
  return response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text;
}

/** The open-source edition allows two workspaces, so this one takes the place of any that the tests made before. */
export async function createWorkspace(id = `fantail-test-${crypto.randomUUID().slice(0, 8)}`): Promise<Workspace> {
  const url = serverUrl(process.env.FANTAIL_TEST_WINDMILL ?? "");
  const newServersAdmin = { email: "admin@windmill.dev", password: "changeme" };
  const token =
    process.env.FANTAIL_TEST_WINDMILL_TOKEN ??
    (await api({ url, id, token: "" }, "POST", "/auth/login", newServersAdmin));
  const workspace = { url, token, id };
  for (const other of await api(workspace, "GET", "/workspaces/list")) {
    if (/^fantail-test-[0-9a-f]{8}$/.test(other.id)) await deleteWorkspace({ ...workspace, id: other.id });
  }
  await api(workspace, "POST", "/workspaces/create", { id, name: id });
  return workspace;
}

export async function deleteWorkspace(workspace: Workspace) {
  await api(workspace, "DELETE", `/workspaces/delete/${workspace.id}`);
}

export function wmillFlags({ url, token, id }: Workspace): string[] {
  return ["--base-url", url, "--workspace", id, "--token", token];
}

export function push(workspace: Workspace, repo: string, ...flags: string[]): Promise<string> {
  return wmill(["sync", "push", "--yes", ...wmillFlags(workspace), ...flags], repo);
}

export async function deployFantail(workspace: Workspace) {
  const repo = await mkdtemp(join(tmpdir(), "fantail-repo-"));
  await promisify(execFile)(process.execPath, [join(PACKAGE_ROOT, "bin", "fantail.js"), "install"], { cwd: repo });
  await push(workspace, repo);
  await rm(repo, { recursive: true });
}
