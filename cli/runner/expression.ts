import { messageOf, revived } from "../../scripts/lib/platform/errors.ts";
import type { Transform } from "../openflow.ts";
import type { Args } from "./json.ts";

const AsyncFunction = (async () => {}).constructor as FunctionConstructor;
const STATEMENTS = /^(const|let|var|if|for|while|switch|try|throw|return|function)\b/;
/** Windmill takes code with a semicolon outside these for statements too, even inside a function. */
const STRINGS = /(["'`])(\\.|(?!\1).)*\1/gs;
/** Windmill reads an expression of just this shape straight from its database, where a missing part is null. */
const RESULT_PATH = /^results\??\.\w+(\[\d+\])?(\.\w+)*(?<!\.length)$/;
/** Windmill awaits each of these, so one inside a callback is a syntax error there, and must be here. */
const RESULT_ACCESS = /results\??(\.\w+|\[".*?"\])/g;

/** Evaluates a flow's JavaScript, which sees `names` and gives JSON. */
export async function evaluate(expr: string, names: Args): Promise<unknown> {
  const text = expr.trim();
  const code = RESULT_PATH.test(text)
    ? text.replace(/\??(\.|(?=\[))/g, "?.")
    : text.replace(RESULT_ACCESS, "(await $&)");
  try {
    const isStatements = STATEMENTS.test(code) || code.replace(STRINGS, "").includes(";");
    const body = AsyncFunction(...Object.keys(names), isStatements ? code : `return ${code}`);
    return JSON.parse(JSON.stringify((await body(...Object.values(names))) ?? null));
  } catch (error) {
    const message = `The expression \`${text}\` failed: ${messageOf(error)}`;
    throw revived({ name: "ExecutionErr", message });
  }
}

export async function holds(condition: { expr: string } | undefined, names: Args): Promise<boolean> {
  return condition !== undefined && (await evaluate(`Boolean(${condition.expr})`, names)) === true;
}

export async function transformed(transform: Transform, names: Args): Promise<unknown> {
  return transform.type === "static" ? (transform.value ?? null) : evaluate(transform.expr, names);
}
