import { type Child, card, element, empty, facts, loading, notice, table } from "./dom.ts";
import { call, type Result } from "./server.ts";
import { badge } from "./status.ts";
import { say, taipeiTime, wordFor } from "./words.ts";

const STATUSES = ["approved", "needs_review", "pending", "rejected"] as const;
const DAYS_SHOWN = 31;

export function overviewScreen(campaign: string): Child {
  return [
    loading(async () => health(await call("overview"))),
    campaign
      ? loading(async () => report(await call("report", { campaign })))
      : empty(say("Pick a campaign to see its report.", "選擇活動即可查看報表。")),
  ];
}

function health({ backlog, last_run: run, last_alert: alert }: Result<"overview">): Child {
  return element(
    "div",
    "columns",
    card(
      say("Backlog of all campaigns", "所有活動的待辦"),
      facts([wordFor("pending"), backlog.pending], [wordFor("needs_review"), backlog.needs_review]),
    ),
    card(
      say("Last run", "最近一次查驗"),
      run
        ? [element("p", {}, badge(run.status), ` ${taipeiTime(run.at)}`), element("p", {}, run.summary)]
        : empty(say("Nothing has run yet.", "尚未執行過。")),
    ),
    card(
      say("Last alert", "最近一次警示"),
      alert
        ? notice(alert.state === "raised" ? "warning" : "good", `${taipeiTime(alert.at)} · ${alert.text}`)
        : empty(say("No alerts.", "沒有警示。")),
    ),
  );
}

function report(figures: Result<"report">): Child {
  const { by_status, by_reason, by_day, top_sellers, unmatched_items, backlog } = figures;
  if (by_day.length === 0) return empty(say("This campaign has no records yet.", "這個活動還沒有任何登錄。"));
  const tile = (label: string, value: number): HTMLElement =>
    element("div", "card tile", element("strong", {}, value), label);
  const [entries, amount, invoices] = [say("Entries", "抽獎機會"), say("Amount", "金額"), say("Invoices", "發票數")];
  const busiest = Math.max(1, ...by_day.map((day) => STATUSES.reduce((sum, status) => sum + day[status], 0)));
  const bar = (day: (typeof by_day)[number]): HTMLElement =>
    element(
      "div",
      "bar",
      STATUSES.map((status) => {
        const part = element("span", { className: status, title: wordFor(status) });
        part.style.width = `${(100 * day[status]) / busiest}%`;
        return part;
      }),
    );
  const minutes = Math.ceil(backlog.seconds / 60).toLocaleString("en-US");
  return [
    element(
      "div",
      "tiles",
      STATUSES.map((status) => tile(wordFor(status), by_status[status])),
      [tile(entries, figures.entries), tile(say("People", "參加人數"), figures.people), tile(amount, figures.amount)],
    ),
    backlog.pending > 0 && empty(say(backlog.summary, `待查驗的發票約需 ${minutes} 分鐘處理完畢。`)),
    card(
      say("Latest days", "每日統計"),
      table(
        [say("Day", "日期"), ...STATUSES.map(wordFor), entries, ""],
        by_day.slice(-DAYS_SHOWN).map((day) => [day.day, ...STATUSES.map((each) => day[each]), day.entries, bar(day)]),
      ),
    ),
    element(
      "div",
      "columns",
      card(
        say("Reasons", "原因"),
        table(
          ["", invoices],
          Object.entries(by_reason).map(([reason, count]) => [wordFor(reason), count]),
        ),
      ),
      card(
        say("Top sellers", "主要店家"),
        table(
          ["", invoices, amount],
          top_sellers.map((seller) => [seller.name || seller.tax_id, seller.invoices, seller.amount]),
        ),
      ),
      card(
        say("Items that matched no rule", "未符合規則的品名"),
        table(
          ["", invoices],
          unmatched_items.map((item) => [item.name, item.invoices]),
        ),
      ),
    ),
  ];
}
