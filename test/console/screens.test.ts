import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { bought, enter } from "../campaigns/support.ts";
import { run } from "../support/engine.ts";
import { repoWith } from "../support/repo.ts";
import { scene, times } from "../support/scene.ts";
import { OPERATOR, openConsole, operator } from "./support.ts";

const LONG = { timeout: 600_000 };
const MARKUP = "<img src=x onerror=alert(1)>";
const TEA = { name: "tea", items: ["綠茶"], amount_per_entry: 100 };

const inTaipei = (time) => new Date(Number(time) + 8 * 3_600_000).toISOString().slice(0, 16).replace("T", " ");

test("an operator follows a campaign, settles its reviews, looks a shopper up and draws", LONG, async (context) => {
  const user = await operator(context);
  const stage = await scene({ resources: { "f/fantail/file_root": { path: repoWith().path } } });
  const { campaign, read, verdict } = stage;
  await stage.run("save_campaign", TEA);
  times(12, (at) => enter(campaign, `member-${at}`, 100 + 50 * at, { day: daysAgo(8 + (at % 5)) }));
  enter(campaign, "member-0", 80, bought(80, MARKUP));
  const items = [
    ...bought(150, "無糖綠茶 600ml").items,
    ...bought(35, "鮪魚飯糰").items,
    ...bought(15, "茶葉蛋").items,
  ];
  const lists = [{ items }, bought(200, `綠茶${MARKUP}`), bought(200)];
  const contested = lists.map((list) => campaign.issued({ ...bought(200), ...list }));
  const register = (invoice, userId, name, phone) =>
    campaign.submit("", invoice, { campaign: "tea", userId, name, phone });
  const first = contested.map((invoice) => register(invoice, "member-19", "陳大文", "0922111222"));
  await stage.run("verify_invoices");
  await stage.run("review_records", { action: "reject", ids: first.map(({ _id }) => String(_id)) });
  const [toApprove, toReject, takenMeanwhile] = contested.map((invoice, at) =>
    register(invoice, `member-2${at}`, "王小明", "0912345678"),
  );
  const receipt = campaign.issued(bought(300));
  const toCorrect = campaign.submit("", receipt, { campaign: "tea", userId: "member-23", invDate: daysAgo(-40) });
  await stage.run("verify_invoices");

  const { app, click, read: screen, settled, buttonNamed } = await openConsole(context, user);
  const overview = await screen("overview");
  expect(overview).toMatch(
    /In review 4 .*Succeeded .* Checked 4 invoices.* 12 Approved 4 In review 0 Pending 4 Rejected/,
  );
  expect(overview).toContain(MARKUP);

  await click("Draw");
  await app.getByLabel("Prize", { exact: true }).fill(`Bicycle ${MARKUP}`);
  await app.getByLabel("Seed source").fill("The next special number");
  await click("Count the tickets");
  expect(await screen("draw-held-up")).toContain("Undecided 4");
  expect(await buttonNamed("Close the round").count()).toBe(0);

  await click("Review");
  const pick = (record) => app.locator(".queue").getByText(record.data.invNum).click();
  await pick(toApprove);
  await screen("review");
  await pick(toReject);
  const row = await screen("review-markup");
  for (const text of [`綠茶${MARKUP}`, "陳○文", inTaipei(toReject.created_timestamp), "Total 200"]) {
    expect(row).toContain(text);
  }
  expect(await app.locator("img").count()).toBe(0);
  await app.getByLabel("Note").fill("The receipt is a photo of a screen");
  await click("Reject");
  expect((await read(toReject)).fantail.history.at(-1)).toMatchObject({
    status: "rejected",
    by: OPERATOR.email,
    note: "The receipt is a photo of a screen",
  });

  await pick(toApprove);
  await buttonNamed("Approve").dblclick({ delay: 400 });
  await settled();
  expect(await screen()).toContain("All (2)");
  expect(await verdict(toApprove)).toBe("approved");

  await pick(takenMeanwhile);
  await stage.run("review_records", { action: "reject", ids: [String(takenMeanwhile._id)] });
  await click("Approve");
  expect(await screen("review-refused")).toContain("Someone has changed its status since");
  expect(await verdict(takenMeanwhile)).toBe("rejected rejected_by_hand");

  await click("Refresh");
  await app.getByLabel("Right value").fill("the 3rd");
  await click("Correct and check");
  expect(await screen()).toContain("inv_date: has no single reading");
  await app.getByLabel("Right value").fill(receipt.day);
  await click("Correct and check");
  expect(await screen("review-empty")).toContain("No record needs a person.");
  expect(await verdict(toCorrect)).toBe("approved");

  await click("Look up");
  await app.getByLabel("Look up by").selectOption("Member id");
  await app.getByLabel("Value").fill("member-21");
  await click("Search");
  const { at } = (await read(toReject)).fantail.history.at(-1);
  const story = await screen("look-up");
  expect(story).toContain(`${inTaipei(at)} Rejected Rejected by a reviewer ${OPERATOR.email}`);
  expect(story).not.toMatch(/member-21|0912345678|王小明/);

  await click("Draw");
  await app.getByLabel("Prize", { exact: true }).fill(`Bicycle ${MARKUP}`);
  await click("Add a prize");
  await app.getByLabel("Prize", { exact: true }).last().fill("Mug");
  await app.getByLabel("How many").last().fill("3");
  await app.getByLabel("Alternates").fill("2");
  await app.getByLabel("Seed source").fill("The next special number");
  await click("Count the tickets");
  await screen("draw-counted");
  const rounds = stage.db.collection("fantail_rounds");
  expect(await rounds.countDocuments()).toBe(0);
  await click("Close the round");
  const closed = await rounds.findOne();
  expect(await screen("draw-closed")).toContain(closed.sha256);
  await app.getByLabel("Seed", { exact: true }).fill("01234567");
  await click("Continue");
  expect((await rounds.findOne()).draw).toBeUndefined();
  await click("Draw the winners");
  const drawn = await screen("draw-winners");
  const { winners } = await stage.run("draw_winners", { campaign: "tea", round: "1", seed: "01234567" });
  expect(winners).toHaveLength(4);
  for (const { prize, ticket, name } of winners) expect(drawn).toContain(`${prize} ${ticket} ${name}`);
  expect(await rounds.findOne()).toMatchObject({ closed_by: OPERATOR.email, draw: { by: OPERATOR.email } });
});

test("in Chinese, every screen says when it has nothing, and why it failed", LONG, async (context) => {
  const user = await operator(context);
  const stage = await scene();
  await stage.db.createCollection("Data");
  await stage.run("save_campaign", TEA);
  const { app, click, read: screen } = await openConsole(context, user, "zh-TW");
  expect(await screen("overview-empty")).toContain("這個活動還沒有任何登錄");
  await click("人工審核");
  expect(await screen()).toContain("目前沒有需要人工審核的資料");
  await click("查詢");
  await app.getByLabel("內容").fill("AB-12345678");
  await click("搜尋");
  expect(await screen("look-up-empty")).toContain("查無資料");
  await click("抽獎");
  await app.getByLabel("獎項").fill("腳踏車");
  await app.getByLabel("亂數種子來源").fill("下一期特別獎");
  await click("試算抽獎券");
  expect(await screen("draw-no-folder")).toMatch(/操作沒有成功.*file_root/);

  const broken = { ...stage.settings, uri: "mongodb://clerk:hush-hush@/" };
  await run("check_setup", {}, { "f/fantail/invoice_store": broken });
  await click("查詢");
  await app.getByLabel("內容").fill("AB12345678");
  for (const [at, name] of ["搜尋", "人工審核", "抽獎", "總覽"].entries()) {
    await click(name);
    const text = await screen(`failing-${at}`);
    expect(text).toMatch(/操作沒有成功.*(invoice_store|MongoDB)/);
    expect(text).not.toContain("hush-hush");
  }
  await stage.run("list_for_review");
  await click("English");
  expect(await screen()).toContain("This campaign has no records yet.");
});
