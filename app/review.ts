import {
  button,
  type Child,
  card,
  choice,
  element,
  empty,
  facts,
  field,
  fill,
  form,
  load,
  notice,
  table,
} from "./dom.ts";
import { call, type Inputs, type Result } from "./server.ts";
import { badge } from "./status.ts";
import { adviceFor, say, taipeiTime, wordFor } from "./words.ts";

type List = Result<"list">;
type Row = List["records"][number];
type Decide = (name: "decide" | "correct", inputs: Inputs<"correct">) => void;

const PAGE = 20;

export function reviewScreen(campaign: string): Child {
  const [outcome, page] = [element("div", "outcome"), element("div", "stack")];

  function open(reason: string, offset: number): Promise<void> {
    return load(page, async () => {
      const list = await call("list", { campaign, reason, limit: PAGE, offset });
      if (list.records.length > 0 || offset === 0) return pageOf(list, reason, offset, 0);
      open(reason, 0);
      return undefined;
    });
  }

  function pageOf(list: List, reason: string, offset: number, at: number): Child {
    const row = list.records[at];
    const show = (next: List, nextAt: number): void => fill(page, pageOf(next, reason, offset, nextAt));
    const filter = reasonFilter(list, reason);
    filter.onchange = () => open(filter.value, 0);
    const tools = element(
      "div",
      "row",
      field(say("Reason", "原因"), filter, "inline"),
      button(say("Refresh", "重新整理"), () => open(reason, offset)),
      offset > 0 && button(say("Previous page", "上一頁"), () => open(reason, Math.max(0, offset - PAGE))),
      offset + list.records.length < list.total &&
        button(say("Next page", "下一頁"), () => open(reason, offset + list.records.length)),
    );
    if (!row) {
      const elsewhere = say(
        'Carriers and other campaigns are under "All records".',
        "載具與其他活動請選「所有資料」。",
      );
      return [
        tools,
        empty(say("No record needs a person.", "目前沒有需要人工審核的資料。")),
        campaign && empty(elsewhere),
      ];
    }

    const decide: Decide = (name, inputs) => {
      const work = async (): Promise<Child> => {
        const { counts } = await call(name, { ...inputs, ids: [row.id] });
        const rest = without(list, row);
        // A decision can change the other records of its invoice.
        if (row.others.length > 0 || rest.records.length === 0) open(reason, offset);
        else show(rest, Math.min(at, rest.records.length - 1));
        const became = counts.map((each) => [badge(each.status), ` ${wordFor(each.reason)}`]);
        return element("p", { role: "status" }, `${row.number} → `, became);
      };
      load(outcome, work, page);
    };
    const queue = list.records.map((each, index) =>
      button(
        [element("strong", {}, each.number || "—"), element("small", {}, wordFor(each.reason))],
        () => show(list, index),
        index === at ? "current" : "",
      ),
    );
    return [tools, element("div", "review", element("div", "queue card", queue), details(row, decide))];
  }

  open("", 0);
  return [page, outcome];
}

function without(list: List, row: Row): List {
  const by_reason = { ...list.by_reason, [row.reason || "none"]: (list.by_reason[row.reason || "none"] ?? 1) - 1 };
  return { ...list, total: list.total - 1, by_reason, records: list.records.filter((each) => each !== row) };
}

function reasonFilter({ by_reason }: List, chosen: string): HTMLSelectElement {
  const option = (code: string, label: string, count: number): [string, string] => [
    code,
    `${label} (${count.toLocaleString("en-US")})`,
  ];
  const all = Object.values(by_reason).reduce((sum, count) => sum + count, 0);
  const reasons = Object.entries({ ...(chosen && { [chosen]: 0 }), ...by_reason })
    .filter(([code]) => code !== "none" && wordFor(code) !== code)
    .map(([code, count]) => option(code, wordFor(code), count));
  return choice([option("", say("All", "全部"), all), ...reasons], chosen);
}

function details(row: Row, decide: Decide): HTMLElement {
  const { ministry, items, others } = row;
  const isInvoice = row.kind === "invoice";
  const [date, random, submitter] = [say("Date", "日期"), say("Random number", "隨機碼"), say("By", "登錄人")];
  const [status, registered] = [say("Status", "狀態"), say("Registered", "登錄時間")];
  const typed = facts(
    [isInvoice ? say("Invoice", "發票號碼") : wordFor("carrier"), row.number],
    [date, row.date],
    [random, isInvoice && badge(row.random_number)],
    [submitter, row.submitter],
    [registered, taipeiTime(row.created)],
    [say("Campaign", "活動"), row.campaign],
  );
  const official = facts(
    [status, row.gov_status],
    [date, ministry.date],
    [say("Seller", "店家"), ministry.seller],
    [say("Tax id", "統一編號"), ministry.seller_ban],
    [say("Total", "總金額"), `${ministry.total} ${ministry.currency}`.trim()],
  );
  const inDoubt =
    row.status === "approved" && say("Approved, but its recheck was unclear: ", "已核准，但複查結果不明：");
  return element(
    "div",
    "stack",
    notice("warning", element("strong", {}, inDoubt, wordFor(row.reason)), adviceFor(row.reason, row.next)),
    element(
      "div",
      "columns",
      card(say("What was typed", "登錄的資料"), typed),
      card(say("What the ministry says", "財政部的資料"), official),
    ),
    decisions(row, decide),
    element(
      "div",
      "columns",
      card(
        say("Items", "消費明細"),
        table(
          [say("Item", "品名"), say("Quantity", "數量"), say("Amount", "金額")],
          items.map((item) => [item.description, item.quantity, item.amount]),
        ),
      ),
      card(
        say("Other records of this invoice", "這張發票的其他登錄"),
        table(
          [submitter, random, status],
          others.map((other) => [
            [
              other.same_person ? say("The same person", "同一人") : other.submitter,
              element("small", {}, taipeiTime(other.created)),
            ],
            badge(other.random_number),
            [badge(other.status), element("small", {}, wordFor(other.reason))],
          ]),
        ),
      ),
    ),
  );
}

function decisions(row: Row, decide: Decide): HTMLElement {
  const note = element("input", { maxLength: 1000 });
  const action = (label: string, name: string, tone = ""): HTMLElement =>
    button(label, () => decide("decide", { action: name, note: note.value }), tone);
  const what = choice([
    ["inv_date", say("Date", "日期")],
    ["inv_num", say("Invoice", "發票號碼")],
    ["random_number", say("Random number", "隨機碼")],
  ]);
  const value = element("input", { required: true, pattern: ".*\\S.*", autocomplete: "off" });
  const correction = form(
    () => decide("correct", { action: "approve", note: note.value, [what.value]: value.value }),
    element(
      "div",
      "row",
      field(say("Correct", "更正欄位"), what),
      field(say("Right value", "正確的內容"), value, "wide"),
      element("button", {}, say("Correct and check", "更正並查驗")),
    ),
  );
  return element(
    "div",
    "card stack",
    element(
      "div",
      "row",
      field(say("Note", "備註"), note, "wide"),
      action(say("Approve", "核准"), "approve", "good"),
      action(say("Reject", "退回"), "reject", "bad"),
      action(say("Check again", "重新查驗"), "requeue"),
    ),
    row.kind === "invoice" && correction,
  );
}
