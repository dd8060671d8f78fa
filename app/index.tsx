// The console's frame: the campaign, the language and the four screens. Windmill wants this file's name.
import "./style.css";
import { button, type Child, choice, element, field, fill, loading } from "./dom.ts";
import { drawScreen } from "./draw.ts";
import { lookUpScreen } from "./look_up.ts";
import { overviewScreen } from "./overview.ts";
import { reviewScreen } from "./review.ts";
import { call } from "./server.ts";
import { language, say } from "./words.ts";

const SCREENS: { title: [string, string]; show(campaign: string): Child }[] = [
  { title: ["Overview", "總覽"], show: overviewScreen },
  { title: ["Review", "人工審核"], show: reviewScreen },
  { title: ["Look up", "查詢"], show: lookUpScreen },
  { title: ["Draw", "抽獎"], show: drawScreen },
];

const root = document.getElementById("root") ?? document.body;

function show(campaigns: string[], campaign: string, screen: number): void {
  document.documentElement.lang = say("en", "zh-Hant-TW");
  const names = campaigns.map((name): [string, string] => [name, name]);
  const picker = choice([...names, ["", say("All records", "所有資料")]], campaign);
  picker.onchange = () => show(campaigns, picker.value, screen);
  const tabs = SCREENS.map(({ title }, at) =>
    button(say(...title), () => show(campaigns, campaign, at), at === screen ? "current" : ""),
  );
  const otherLanguage = button(say("中文", "English"), () => {
    language.isChinese = !language.isChinese;
    show(campaigns, campaign, screen);
  });
  fill(
    root,
    element("header", {}, element("nav", {}, tabs), field(say("Campaign", "活動"), picker, "inline"), otherLanguage),
    element("main", "stack", SCREENS[screen]?.show(campaign)),
    element("footer", "quiet", say("Times are Taipei's.", "時間均為臺北時間。")),
  );
}

const start = loading(async () => {
  const names = (await call("overview")).campaigns.map(({ name }) => name);
  // With several, records of the others would be out of sight until someone thought of choosing them.
  show(names, names.length === 1 ? (names[0] ?? "") : "", 0);
  return undefined;
});
fill(root, element("main", {}, start));
