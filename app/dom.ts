// The page's building blocks. Text goes in only as text nodes, so nothing that a shopper typed is ever markup.
import { say } from "./words.ts";

export type Child = Node | string | number | false | null | undefined | Child[];

/** Windmill's page does not tell the app when a job could not be started. */
const SLOW_MS = 20_000;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  Object.assign(made, typeof properties === "string" ? { className: properties } : properties);
  fill(made, children);
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  const nodes = (child: Child): (Node | string)[] => {
    if (Array.isArray(child)) return child.flatMap(nodes);
    if (typeof child === "number") return [child.toLocaleString("en-US")];
    return child ? [child] : [];
  };
  parent.replaceChildren(...nodes(children));
}

/** The second half of a double click would land on whatever has taken the button's place, so it is ignored. */
export function button(label: Child, onClick: () => unknown, className = ""): HTMLButtonElement {
  return element("button", { type: "button", className, onclick: ({ detail }) => detail < 2 && onClick() }, label);
}

export function field(label: string, control: HTMLElement, className = ""): HTMLElement {
  return element("label", className, element("span", {}, label), control);
}

export function choice(options: [value: string, label: string][], chosen = ""): HTMLSelectElement {
  const drawn = options.map(([value, label]) => element("option", { value, selected: value === chosen }, label));
  return element("select", {}, drawn);
}

export function form(onSubmit: () => unknown, ...children: Child[]): HTMLFormElement {
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    onSubmit();
  };
  return element("form", { onsubmit }, children);
}

export function card(title: Child, ...children: Child[]): HTMLElement {
  return element("section", "card", element("h2", {}, title), children);
}

export function table(head: string[], rows: Child[][]): HTMLElement {
  const row = (tag: "th" | "td", cells: Child[]): HTMLElement =>
    element(
      "tr",
      {},
      cells.map((cell, at) => element(tag, typeof rows[0]?.[at] === "number" ? "number" : "", cell)),
    );
  if (rows.length === 0) return empty(say("None", "無"));
  return element(
    "table",
    {},
    row("th", head),
    rows.map((cells) => row("td", cells)),
  );
}

export function facts(...pairs: [label: string, value: Child][]): HTMLElement {
  return element(
    "dl",
    {},
    pairs.map(([label, value]) => [element("dt", {}, label), element("dd", {}, value === 0 ? 0 : value || "—")]),
  );
}

export function empty(text: string): HTMLElement {
  return element("p", "quiet", text);
}

export function notice(kind: "good" | "warning" | "bad", ...children: Child[]): HTMLElement {
  return element("div", { className: `notice ${kind}`, role: kind === "bad" ? "alert" : "status" }, children);
}

const latest = new WeakMap<Element, unknown>();

/** Shows in `place` that work is going on, and then what it gives, or why it failed. `controls` are off meanwhile. */
export async function load(place: Element, work: () => Promise<Child>, controls?: HTMLElement): Promise<void> {
  const waiting = element("p", "quiet busy", say("Working…", "處理中…"));
  const slow = say("Still working. If this stays, reload the page.", "仍在處理中。若一直沒有回應，請重新整理頁面。");
  const timer = setTimeout(() => fill(waiting, slow), SLOW_MS);
  latest.set(place, waiting);
  fill(place, waiting);
  if (controls) controls.inert = true;
  const shown = await work().catch((error: Error) =>
    notice(
      "bad",
      element("strong", {}, say("That did not work. ", "操作沒有成功。")),
      error.message.replace(/^\w*Error: /, ""),
      !controls && button(say("Try again", "再試一次"), () => load(place, work)),
    ),
  );
  clearTimeout(timer);
  if (controls) controls.inert = false;
  if (latest.get(place) === waiting) fill(place, shown);
}

export function loading(work: () => Promise<Child>): HTMLElement {
  const place = element("div", "stack");
  load(place, work);
  return place;
}
