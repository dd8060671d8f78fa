import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../cli/sources.ts";

/** The fenced blocks of a page, such as `docs/sensors.md`, each with the heading that it stands under. */
export function examples(page: string): { heading: string; language: string; code: string }[] {
  const text = readFileSync(join(PACKAGE_ROOT, page), "utf8");
  let heading = "";
  return [...text.matchAll(/^#+ (.+)$|^( *)```(\w*).*\n([\s\S]*?)^\2```$/gm)].flatMap(
    ([, title, indent, language, code]) => {
      if (!title) return [{ heading, language, code: code.replace(new RegExp(`^${indent}`, "gm"), "") }];
      heading = title;
      return [];
    },
  );
}

/** The one block of a page that holds `text`. */
export function example(page: string, text: string): string {
  const found = examples(page).filter(({ code }) => code.includes(text));
  if (found.length !== 1) throw new Error(`${page} has ${found.length} examples that hold "${text}"`);
  return found[0].code;
}
