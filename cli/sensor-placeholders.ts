// A user's script knows nothing of fantail, so its flow fills in the placeholders of its arguments.
import { PLACEHOLDER } from "../scripts/lib/platform/time.ts";
import type { Transform } from "./openflow.ts";

/** `results` is null while Windmill's API fails, and has no placeholders for a `date` in a form of the user's own. */
const FILL = `((begun, value) => JSON.parse(JSON.stringify(value ?? null).replace(${PLACEHOLDER}, (whole, name) => {
  if (!begun) throw new Error("Windmill did not give the run's time");
  if (!begun.placeholders) throw new Error(whole + " needs a date such as 2024-06-17, not " + begun.date);
  return begun.placeholders[name.toLowerCase()];
})))`;

export function withPlaceholdersFilled(transform: Transform): Transform {
  const expr = transform.type === "static" ? JSON.stringify(transform.value ?? null) : transform.expr;
  const needsIt = transform.type === "static" ? expr.search(PLACEHOLDER) >= 0 : isExpression(expr);
  if (!needsIt) return transform;
  // Windmill returns nothing from code that has a semicolon, unless it says so.
  return { type: "javascript", expr: `return ${FILL}((results.begin_wait),\n${expr}\n)` };
}

/** Windmill also takes statements, which cannot be an argument. What is filled already is one. */
function isExpression(code: string): boolean {
  try {
    return Boolean(new Function(`async () => (${code}\n)`));
  } catch {
    return false;
  }
}
