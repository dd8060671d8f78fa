// The campaign's report as a page. It has inline styles and no script or link, so that it looks the same in Windmill,
// in a file and on paper.
import { addDays, DAY_MS } from "../platform/calendar.ts";
import { asText, type Cell } from "../platform/report.ts";
import { meaningOf } from "../records/reasons.ts";
import { taipeiTime } from "./reading.ts";
import type { CampaignFigures, Day } from "./report_figures.ts";

const [INK, FAINT, RULE] = ["#0f172a", "#64748b", "#e2e8f0"];
const STATUSES = [
  ["approved", "Approved", "#2563eb"],
  ["rejected", "Rejected", "#f59e0b"],
  ["needs_review", "In review", "#7c3aed"],
  ["pending", "Pending", "#cbd5e1"],
] as const;
const CHART = { width: 840, height: 190, left: 56, top: 8, mostDays: 366, labels: 8, widestBar: 44 };

/** A document of its own, to send on. */
export function documentOf(figures: CampaignFigures): string {
  const head = `<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>${asText(figures.campaign)}</title>`;
  return `<!doctype html><html lang="en"><head>${head}</head><body style="margin:0">${pageOf(figures)}</body></html>\n`;
}

export function pageOf(figures: CampaignFigures): string {
  const { campaign, as_of, by_status, by_reason, by_day, top_sellers, unmatched_items, backlog, rounds } = figures;
  const tiles = [
    ["Invoices registered", figures.invoices],
    ["Approved", by_status.approved],
    ["People", figures.people],
    ["Entries", figures.entries],
    ["Spent on what counts", dollars(figures.amount)],
  ];
  const reasons = Object.entries(by_reason).map(([reason, count]) => [meaningOf(reason) || reason, count]);
  const shops = top_sellers.map(({ name, tax_id, invoices, amount }) => [name, tax_id, dollars(amount), invoices]);
  const days = by_day
    .slice(-CHART.mostDays)
    .map((day) => [day.day, day.invoices, day.approved, day.people, dollars(day.amount), day.entries]);
  const draws = rounds.map((round) => [
    round.round,
    minuteOf(round.closed_at),
    round.seed ?? "Not drawn yet",
    round.people,
    round.tickets,
  ]);
  return [
    `<div style="max-width:${CHART.width}px;margin:auto;padding:24px;background:#fff;color:${INK};font:14px/1.45 system-ui,sans-serif">`,
    `<div style="font-size:24px;font-weight:700">${asText(campaign)}</div>`,
    `<div style="color:${FAINT}">Campaign report as of ${minuteOf(as_of)}, Taipei time</div>`,
    `<div style="display:flex;flex-wrap:wrap;gap:10px;margin-top:16px">${tiles.map(tile).join("")}</div>`,
    section("Invoices by day of registration", by_day.length > 0 ? chartOf(by_day) + legendOf(by_status) : ""),
    section("Backlog", asText(backlog.summary)),
    section("Why invoices were not approved", table(["Reason", "Invoices"], 1, reasons)),
    section("Top shops", table(["Shop", "Tax id", "Spent", "Approved"], 2, shops)),
    section(
      "Commonest items on invoices that matched nothing",
      table(["Item", "Invoices"], 1, unmatched_items.map(Object.values)),
    ),
    section("Draws", table(["Round", "Closed", "Seed", "People", "Tickets"], 3, draws)),
    section("Day by day", table(["Day", "Registered", "Approved", "People", "Spent", "Entries"], 1, days)),
    "</div>",
  ].join("");
}

function shown(cell: Cell): string {
  return asText(typeof cell === "number" ? cell.toLocaleString("en-US") : cell);
}

function minuteOf(time: string): string {
  return taipeiTime(Date.parse(time)).slice(0, 16);
}

function dollars(amount: number): string {
  return `NT$${Math.round(amount).toLocaleString("en-US")}`;
}

function tile([label, value]: Cell[]): string {
  return (
    `<div style="flex:1 1 auto;padding:10px 14px;border:1px solid ${RULE};border-radius:8px">` +
    `<div style="color:${FAINT};font-size:12px">${label}</div><div style="font-size:22px;font-weight:600">${shown(value)}</div></div>`
  );
}

function section(title: string, body: string): string {
  return (
    body &&
    `<div style="margin:26px 0 8px;font-size:16px;font-weight:600;break-after:avoid">${title}</div><div style="overflow-x:auto">${body}</div>`
  );
}

/** The first `texts` columns are text and the rest figures, of which the last is also drawn as bars. */
function table(head: string[], texts: number, rows: Cell[][]): string {
  if (rows.length === 0) return "";
  const most = Math.max(1, ...rows.map((row) => Number(row.at(-1))));
  const cells = (row: Cell[]): string =>
    row
      .map(
        (cell, at) => `<td style="padding:4px 12px 4px 0${at < texts ? "" : ";text-align:right"}">${shown(cell)}</td>`,
      )
      .join("");
  const bar = (row: Cell[]): string =>
    `<svg width="100%" height="10"><rect width="${((100 * Number(row.at(-1))) / most).toFixed(1)}%" height="10" rx="2" fill="#93c5fd"/></svg>`;
  const body = rows.map(
    (row) => `<tr style="border-top:1px solid ${RULE}">${cells(row)}<td width="20%">${bar(row)}</td></tr>`,
  );
  return `<table style="width:100%;border-collapse:collapse;font:inherit"><tr style="color:${FAINT};font-size:12px">${cells(head)}</tr>${body.join("")}</table>`;
}

function legendOf(counts: CampaignFigures["by_status"]): string {
  const keys = STATUSES.map(
    ([status, label, colour]) =>
      `<span><span style="color:${colour}">■</span> ${label} ${shown(counts[status])}</span>`,
  );
  return `<div style="display:flex;flex-wrap:wrap;gap:0 18px;justify-content:center;font-size:13px">${keys.join("")}</div>`;
}

/** Stacked bars over the last year of days. A day without invoices keeps its gap. */
function chartOf(allDays: Day[]): string {
  const { width, height, left, top } = CHART;
  const earliest = addDays(allDays.at(-1)?.day ?? "", 1 - CHART.mostDays);
  const days = allDays.filter(({ day }) => day >= earliest);
  const first = days[0]?.day ?? "";
  const offsetOf = ({ day }: Day): number => (Date.parse(day) - Date.parse(first)) / DAY_MS;
  const span = Math.max(...days.map(offsetOf)) + 1;
  const slot = (width - left - 16) / span;
  const barWidth = Math.min(slot * 0.8, CHART.widestBar);
  const most = Math.max(...days.map(({ invoices }) => invoices));
  const step = roundStep(most / 4);
  const steps = Math.ceil(most / step);
  const middle = (offset: number): number => left + slot * (offset + 0.5);
  const y = (count: number): number => top + height * (1 - count / (step * steps));
  const label = (x: number, at: number, anchor: string, text: Cell): string =>
    `<text x="${x.toFixed(1)}" y="${at.toFixed(1)}" text-anchor="${anchor}" font-size="12" fill="${FAINT}">${shown(text)}</text>`;

  const grid = Array.from({ length: steps + 1 }, (_, n) => n * step).map(
    (count) =>
      `<path d="M${left} ${y(count)}H${width}" stroke="${RULE}"/>${label(left - 8, y(count) + 4, "end", count)}`,
  );
  const every = Math.ceil(span / CHART.labels);
  const dates = Array.from({ length: Math.ceil(span / every) }, (_, n) => n * every).map((offset) =>
    label(middle(offset), top + height + 18, "middle", addDays(first, offset).slice(5).replace("-", "/")),
  );
  const bars = days.map((day) => {
    let stacked = 0;
    const parts = STATUSES.filter(([status]) => day[status] > 0).map(([status, , colour]) => {
      stacked += day[status];
      const box = {
        x: middle(offsetOf(day)) - barWidth / 2,
        y: y(stacked),
        width: barWidth,
        height: y(0) - y(day[status]),
      };
      return `<rect ${Object.entries(box)
        .map(([name, value]) => `${name}="${value.toFixed(1)}"`)
        .join(" ")} fill="${colour}"/>`;
    });
    return `<g><title>${day.day}: ${shown(day.invoices)} registered, ${shown(day.approved)} approved</title>${parts.join("")}</g>`;
  });
  return `<svg viewBox="0 0 ${width} ${top + height + 28}" width="100%" role="img" aria-label="Invoices by day">${[...grid, ...dates, ...bars].join("")}</svg>`;
}

/** The least of 1, 2, 5, 10, 20 and so on that is at least this much. */
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}
