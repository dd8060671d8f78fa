// A run's last result: plain data for other flows, with a page that Windmill draws beside it.

export type Cell = string | number | boolean | null | undefined;

export interface Table {
  title: string;
  rows: Record<string, Cell>[];
  /** A numeric column that is also drawn as bars. */
  chart?: string;
}

export interface Report {
  summary: string;
  wm_renderer: "html";
  html: string;
}

export function report<Data extends object>(summary: string, data: Data, tables: Table[] = []): Data & Report {
  const sections = tables.filter((table) => table.rows.length > 0).map(drawTable);
  const html = `<div style="font-size:13px"><p style="font-size:15px;font-weight:600">${asText(summary)}</p>${sections.join("")}</div>`;
  return { summary, ...data, wm_renderer: "html", html };
}

/** "1 invoice", "1,200 invoices". */
export function counted(count: number, noun: string, plural: string = `${noun}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? noun : plural}`;
}

function drawTable({ title, rows, chart }: Table): string {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const longest = chart ? Math.max(1, ...rows.map((row) => Number(row[chart]))) : 1;
  const head = columns.map((column) => `<th align="left">${asText(column.replaceAll("_", " "))}</th>`).join("");
  const body = rows.map((row) => {
    const cells = columns.map((column) => `<td>${asText(row[column])}</td>`).join("");
    const bar = chart ? `<td>${drawBar(Number(row[chart]) / longest)}</td>` : "";
    return `<tr>${cells}${bar}</tr>`;
  });
  return (
    `<p style="margin-top:14px;font-weight:600">${asText(title)}</p>` +
    `<table style="border-collapse:separate;border-spacing:14px 4px;margin-left:-14px"><tr>${head}</tr>${body.join("")}</table>`
  );
}

function drawBar(share: number): string {
  return `<svg width="160" height="12"><rect width="${Math.ceil(160 * share)}" height="12" rx="2" fill="#3b82f6"/></svg>`;
}

export function asText(cell: Cell): string {
  return String(cell ?? "").replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
