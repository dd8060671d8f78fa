import { type Child, card, choice, element, empty, facts, field, form, load, table } from "./dom.ts";
import { call, type Result } from "./server.ts";
import { badge } from "./status.ts";
import { say, taipeiTime, wordFor } from "./words.ts";

/** It looks in every campaign, since a shopper who asks may have entered the wrong one. */
export function lookUpScreen(): Child {
  const by = choice([
    ["inv_num", say("Invoice number", "發票號碼")],
    ["phone", say("Phone", "手機號碼")],
    ["email", say("Email", "電子信箱")],
    ["user_id", say("Member id", "會員編號")],
  ]);
  const value = element("input", { required: true, pattern: ".*\\S.*", autocomplete: "off" });
  const results = element("div", "stack");
  const search = form(
    () => load(results, async () => found(await call("find", { [by.value]: value.value }))),
    element(
      "div",
      "row card",
      field(say("Look up by", "查詢方式"), by),
      field(say("Value", "內容"), value, "wide"),
      element("button", "main", say("Search", "搜尋")),
    ),
  );
  return [search, results];
}

function found({ total, records }: Result<"find">): Child {
  if (total === 0) return empty(say("Nothing was found.", "查無資料。"));
  const count = total > records.length ? `${records.length} / ${total}` : total;
  return [empty(say(`Records, newest first: ${count}`, `共 ${count} 筆，由新到舊`)), records.map(story)];
}

function story(record: Result<"find">["records"][number]): HTMLElement {
  const contact = [record.name, record.phone, record.email, record.user_id].filter(Boolean).join(" ");
  const title = record.kind === "carrier" ? wordFor("carrier") : (record.inv_num ?? wordFor("unreadable"));
  const history = record.history.map(({ at, status, reason, by }) => [
    taipeiTime(at),
    [badge(status), ` ${wordFor(reason)}`],
    by ?? say("Automatic", "系統"),
  ]);
  const who = record.erased ? say("Details erased", "個資已刪除") : contact;
  return card(
    [`${title} `, badge(record.status), ` ${wordFor(record.reason)}`],
    element(
      "div",
      "columns",
      facts(
        [say("Date", "日期"), record.inv_date],
        [say("Campaign", "活動"), record.campaign],
        [say("Entries", "抽獎機會"), record.entries],
        [say("Next check", "下次查驗"), taipeiTime(record.check_after)],
        [say("Told to the shopper", "給消費者的說明"), record.message],
      ),
      table(
        [say("When", "時間"), say("What happened", "經過"), say("By", "經手人")],
        [[taipeiTime(record.created), say("Registered", "登錄"), who], ...history],
      ),
    ),
  );
}
