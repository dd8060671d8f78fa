import { element } from "./dom.ts";
import { wordFor } from "./words.ts";

const TONES = new Map([
  ...["approved", "bound", "succeeded", "right"].map((code) => [code, "good"] as const),
  ...["rejected", "failed", "wrong"].map((code) => [code, "bad"] as const),
  ...["needs_review", "unreadable"].map((code) => [code, "warning"] as const),
]);

export function badge(status: string): HTMLElement {
  return element("span", `badge ${TONES.get(status) ?? ""}`, wordFor(status));
}
