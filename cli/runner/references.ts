import { SetupError } from "../../scripts/lib/platform/errors.ts";
import { type Args, isRecord } from "./json.ts";

const DEEPEST = 50;
/** Windmill looks no further into a list that is longer, or nested deeper, than this. */
const LIST = { longest: 1000, deepest: 2 };

/**
 * Replaces `$res:path`, `$var:path` and `$WM_NAME` wherever they stand in a value, as Windmill does with every
 * argument of a script, whoever sent it. The resources file holds variables too, under their paths.
 */
export function resolved(value: unknown, resources: Args, env: Record<string, string> = {}, depth = 0): unknown {
  if (depth >= DEEPEST) throw new SetupError(`An argument or resource is nested more than ${DEEPEST} deep`);
  const inner = (part: unknown): unknown => resolved(part, resources, env, depth + 1);
  if (Array.isArray(value)) return depth <= LIST.deepest && value.length <= LIST.longest ? value.map(inner) : value;
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, inner(part)]));
  if (typeof value !== "string") return value;
  if (value.startsWith("$WM_")) return env[value.slice(1)] ?? value;

  const [, kind, path] = /^\$(res|var):(.*)/s.exec(value) ?? [];
  if (path === undefined) return value;
  if (!Object.hasOwn(resources, path)) {
    throw new SetupError(`${kind === "res" ? "Resource" : "Variable"} ${path} not found in the --resources file`);
  }
  return kind === "res" ? inner(resources[path]) : resources[path];
}
