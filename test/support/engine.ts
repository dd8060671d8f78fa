// Runs scripts and flows as users do: by `fantail run`, or on the Windmill that FANTAIL_TEST_WINDMILL names.
import { expect } from "vitest";
import * as local from "./engine-local.ts";
import * as windmill from "./engine-windmill.ts";

export interface Ended {
  ok: boolean;
  skipped: boolean;
  // biome-ignore lint/suspicious/noExplicitAny: whatever the script returned
  result: any;
  error: { name: string; message: string } | undefined;
  logs: string;
}

export interface Options {
  /** Environment variables, for local runs only. */
  env?: Record<string, string>;
  /** A workspace repo, whose own scripts and flows can then be run by their paths (`f/team/job`). */
  workspace?: string;
}

export interface PostOptions extends Options {
  as?: "json" | "form";
  /** An HTTP trigger's `route_path`, to call in place of the flow's webhook. */
  route?: string;
}

export const onWindmill = Boolean(process.env.FANTAIL_TEST_WINDMILL);

const engine = onWindmill ? windmill : local;

export async function start(name: string, args = {}, resources = {}, options: Options = {}) {
  const { done, kill, logsSoFar } = await engine.start(name, args, resources, options);
  const logged = (text: string | RegExp) => expect.poll(logsSoFar, { timeout: 60_000, interval: 50 }).toMatch(text);
  return { done, kill, logged };
}

export async function run(name: string, args = {}, resources = {}, options: Options = {}): Promise<Ended> {
  return (await start(name, args, resources, options)).done;
}

export async function post(name: string, body: unknown, resources = {}, options: PostOptions = {}) {
  return engine.post(name, body, resources, options);
}
