// File name patterns as Python reads them, and so as Airflow does: `*`, `?` and `[...]`, with no braces.

const PARTS = /\[(!?)(.[^\]]*)\]|./gsu;

export function isPattern(name: string): boolean {
  return /[*?]|\[.+\]/s.test(name);
}

/** Tests one name of a path. As in a shell, only a pattern that begins with a dot matches a name that does. */
export function matcher(pattern: string): (name: string) => boolean {
  const [first, ...afterStars] = piecesOf(pattern.normalize());
  const last = afterStars.pop();
  // Taking each middle piece at its first place, for good, keeps many stars from taking exponential time.
  const middle = afterStars.map((piece, index) => `(?=(.*?${piece}))\\${index + 1}`).join("");
  const whole = new RegExp(`^${first}${middle}${last === undefined ? "" : `.*${last}`}$`, "su");
  return (name) => (pattern.startsWith(".") || !name.startsWith(".")) && whole.test(name.normalize());
}

/** Regular expressions for what stands between the stars. */
function piecesOf(pattern: string): string[] {
  return [...pattern.matchAll(PARTS)]
    .map(([part, negated, members]) => {
      if (members !== undefined) return `[${negated ? "^" : ""}${setOf(members)}]`;
      return part === "*" ? part : part === "?" ? "." : escaped(part);
    })
    .join("")
    .split("*");
}

function setOf(members: string): string {
  return members.replace(/(.)-(.)|./gsu, (one, from?: string, to?: string) => {
    if (from === undefined || to === undefined) return escaped(one);
    return codeOf(from) <= codeOf(to) ? `${escaped(from)}-${escaped(to)}` : "";
  });
}

function escaped(character: string): string {
  return `\\u{${codeOf(character).toString(16)}}`;
}

function codeOf(character: string): number {
  return character.codePointAt(0) ?? 0;
}
