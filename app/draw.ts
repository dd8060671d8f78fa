import {
  button,
  type Child,
  card,
  element,
  empty,
  facts,
  field,
  fill,
  form,
  load,
  loading,
  notice,
  table,
} from "./dom.ts";
import { call, type Inputs, type Result } from "./server.ts";
import { say, taipeiTime } from "./words.ts";

type Round = Result<"overview">["campaigns"][number]["rounds"][number];

export function drawScreen(campaign: string): Child {
  if (!campaign) return empty(say("Pick a campaign first.", "請先選擇活動。"));
  const screen = element("div", "stack");
  const refresh = (): Promise<void> =>
    load(screen, async () => {
      const rounds = (await call("overview")).campaigns.find(({ name }) => name === campaign)?.rounds ?? [];
      const cards = rounds.map((round, at) => roundCard(campaign, round, at === rounds.length - 1, refresh)).reverse();
      return [cards, rounds.every(({ seed }) => seed) && closingForm(campaign, rounds.length + 1, refresh)];
    });
  refresh();
  return screen;
}

function closingForm(campaign: string, number: number, refresh: () => void): HTMLElement {
  const input = (properties: Partial<HTMLInputElement>): HTMLInputElement => element("input", properties);
  const controls = {
    round: input({ required: true, value: String(number) }),
    alternates: input({ type: "number", min: "0", value: "0" }),
    registered_from: input({ type: "date" }),
    registered_to: input({ type: "date" }),
    seed_source: input({
      required: true,
      placeholder: say(
        "The eight digits of the special prize in the invoice lottery of 25 May",
        "5 月 25 日統一發票特別獎的八位數字",
      ),
    }),
    repeat_winners: input({ type: "checkbox" }),
    leave_undecided: input({ type: "checkbox" }),
  };
  const prizes: Record<"name" | "count", HTMLInputElement>[] = [];
  const [prizeRows, preview] = [element("div", "stack"), element("div", "stack")];
  function addPrize(): void {
    const name = input({ required: prizes.length === 0 });
    const count = input({ type: "number", min: "1", value: "1", required: true });
    prizes.push({ name, count });
    prizeRows.append(
      element("div", "row", field(say("Prize", "獎項"), name, "wide"), field(say("How many", "名額"), count)),
    );
  }
  addPrize();

  async function tryOut(): Promise<Child> {
    const values = Object.entries(controls).map(([name, { type, checked, value }]) => [
      name,
      type === "checkbox" ? checked : value,
    ]);
    const named = prizes.filter(({ name }) => name.value.trim());
    const terms: Inputs<"close"> = {
      ...Object.fromEntries(values),
      campaign,
      prizes: named.map(({ name, count }) => ({ name: name.value, count: count.valueAsNumber })),
    };
    const tried = await call("close", { ...terms, dry_run: true });
    const isHeldUp = tried.undecided > 0 && !terms.leave_undecided;
    const close = (): Promise<void> => load(preview, () => call("close", terms).then(() => void refresh()), fields);
    return [
      counts(tried),
      isHeldUp
        ? notice(
            "warning",
            say(
              "Some records are undecided. Settle them first, or choose to leave them out.",
              "尚有未決定的資料。請先處理，或勾選不列入本輪。",
            ),
          )
        : notice(
            "warning",
            say("Once closed, the tickets and prizes cannot be changed.", "截止後，抽獎名單與獎項都無法更改。"),
            button(say("Close the round", "確認截止"), close, "main"),
          ),
    ];
  }

  const fields = form(
    () => load(preview, tryOut, fields),
    element(
      "div",
      "stack",
      element(
        "div",
        "row",
        field(say("Round", "輪次"), controls.round),
        field(say("Registered from", "登錄起日"), controls.registered_from),
        field(say("Registered to", "登錄迄日"), controls.registered_to),
        field(say("Alternates", "備取名額"), controls.alternates),
      ),
      prizeRows,
      element("div", {}, button(say("Add a prize", "新增獎項"), addPrize)),
      field(say("Seed source: a future public event", "亂數種子來源：未來的公開事件"), controls.seed_source),
      field(say("Earlier winners may win again", "先前的得獎人可再次得獎"), controls.repeat_winners, "tick"),
      field(say("Leave out undecided records", "未決定的資料不列入本輪"), controls.leave_undecided, "tick"),
      element("div", {}, element("button", "main", say("Count the tickets", "試算抽獎券"))),
    ),
  );
  // What is confirmed must be what was last counted.
  fields.oninput = () => fill(preview);
  return card(say("Close a round", "截止一輪抽獎"), element("div", "stack", fields, preview));
}

function counts(round: Pick<Round, "tickets" | "people" | "undecided" | "not_rechecked" | "prizes">): HTMLElement {
  return facts(
    [say("Prizes", "獎項"), round.prizes.map(({ name, count }) => element("div", {}, `${name} × ${count}`))],
    [say("Tickets", "抽獎券"), round.tickets],
    [say("People", "參加人數"), round.people],
    [say("Undecided", "未決定"), round.undecided],
    [say("Not rechecked for voids", "尚未複查是否作廢"), round.not_rechecked],
  );
}

function roundCard(campaign: string, round: Round, isLatest: boolean, refresh: () => void): HTMLElement {
  const { seed } = round;
  const toPublish = facts(
    [say("Closed", "截止時間"), taipeiTime(round.closed_at)],
    [say("List of tickets", "抽獎名單檔案"), round.path],
    ["SHA-256", element("code", {}, round.sha256)],
    [say("Seed source", "亂數種子來源"), round.seed_source],
    [say("Alternates", "備取名額"), round.alternates],
    [
      say("Registered", "登錄期間"),
      [round.registered_from, round.registered_to].some(Boolean) &&
        `${round.registered_from ?? ""} – ${round.registered_to ?? ""}`,
    ],
    [say("Seed", "亂數種子"), seed && element("code", {}, seed)],
    [say("Drawn", "開獎時間"), taipeiTime(round.drawn_at)],
  );
  const standing = (): HTMLElement =>
    loading(async () => winners(await call("draw", { campaign, round: round.round, seed })));
  const older: HTMLElement = element(
    "div",
    {},
    button(say("Show the winners", "顯示得獎名單"), () => fill(older, standing())),
  );
  const publish = say(
    "Publish the list, its SHA-256, the prizes and the seed source before the seed is known.",
    "請在亂數種子揭曉前，公告抽獎名單、SHA-256、獎項與亂數種子來源。",
  );
  return card(
    `${say("Round", "輪次")} ${round.round}`,
    element(
      "div",
      "stack",
      !seed && notice("warning", publish),
      element("div", "columns", toPublish, counts(round)),
      seed ? (isLatest ? standing() : older) : seedForm(campaign, round, refresh),
    ),
  );
}

function seedForm(campaign: string, { round }: Round, refresh: () => void): Child {
  const seed = element("input", { required: true, pattern: ".*\\S.*", autocomplete: "off" });
  const confirmation = element("div");
  const draw = (): Promise<void> =>
    load(confirmation, () => call("draw", { campaign, round, seed: seed.value }).then(() => void refresh()), fields);
  const fields = form(
    () =>
      fill(
        confirmation,
        notice(
          "warning",
          say("A round is drawn only once. Is this exactly the seed?", "每一輪只能抽一次。請確認亂數種子完全正確："),
          element("code", {}, seed.value.trim()),
          button(say("Draw the winners", "確認開獎"), draw, "main"),
        ),
      ),
    element(
      "div",
      "row",
      field(say("Seed", "亂數種子"), seed, "wide"),
      element("button", "main", say("Continue", "下一步")),
    ),
  );
  fields.oninput = () => fill(confirmation);
  return [fields, confirmation];
}

function winners(drawn: Result<"draw">): Child {
  const places = (people: typeof drawn.winners): HTMLElement =>
    table(
      [say("Prize", "獎項"), say("Ticket", "抽獎券"), say("Name", "姓名"), say("Phone", "電話"), ""],
      people.map(({ prize, ticket, name, phone, withdrawn, doubtful, replaces }) => [
        prize,
        String(ticket),
        name,
        phone,
        [
          withdrawn && element("span", "badge bad", say("Approval withdrawn", "資格已取消")),
          doubtful && element("span", "badge warning", say("In doubt: hold the prize", "資格待確認，請暫緩給獎")),
          !!replaces && say(`In place of ticket ${replaces}`, `遞補抽獎券 ${replaces}`),
        ],
      ]),
    );
  return [
    element(
      "div",
      "columns",
      element("div", {}, element("h2", {}, say("Winners", "得獎名單")), places(drawn.winners)),
      element("div", {}, element("h2", {}, say("Alternates", "備取名單")), places(drawn.alternates)),
    ),
    empty(say(`Contact details are in ${drawn.path}.`, `完整聯絡資料存放於 ${drawn.path}。`)),
  ];
}
