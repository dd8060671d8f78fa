import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { example, examples } from "../support/manual.ts";
import { DAY, times } from "../support/scene.ts";
import { teaScene } from "./draw-scene.ts";

const PAGE = "docs/draws.md";
const ROUND = { campaign: "tea", round: "1" };
const TERMS = {
  ...ROUND,
  prizes: [
    { name: "Bicycle", count: 1 },
    { name: "Tea", count: 1 },
  ],
  alternates: 2,
  seed_source: "The lottery",
};

const rowsOf = (list) =>
  list
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split(","));
const refusal = (field, text) => ({ name: "InputError", message: expect.stringMatching(`^${field}: .*${text}`) });

test("the page's commands work, and its replay gives the same hash and winners", async ({ skip }) => {
  skip(spawnSync("python3", ["--version"]).status !== 0, "There is no python3");
  const { buy, run, root } = await teaScene();
  times(60, (n) => buy(n % 25, 100 + 50 * (n % 7)));
  await run("verify_invoices");
  const results = {};
  for (const { code } of examples(PAGE)) {
    const [, name, args] = /^npx fantail run (\w+) .*--args '([^']*)'/.exec(code) ?? [];
    if (name) results[name] = await run(name, JSON.parse(args));
  }
  expect(Object.values(results).map(({ path }) => existsSync(join(root, path)))).toEqual([true, true, true, true]);

  writeFileSync(join(root, "replay.py"), example(PAGE, "import csv"));
  const replay = spawnSync(example(PAGE, "python3 replay.py"), { shell: true, cwd: root, encoding: "utf8" });
  const { winners, alternates } = results.draw_winners;
  const tickets = [...winners, ...alternates].map(({ ticket }) => ticket);
  expect(replay.stdout, replay.stderr).toBe(`sha256 ${results.close_entries.sha256}\n${tickets.join(" ")}\n`);
  expect(winners.map(({ prize }) => prize)).toEqual(["Bicycle", "Gift card", "Gift card", "Gift card"]);
  expect(results.campaign_report.rounds).toMatchObject([{ round: "1", seed: "04718263", people: 25 }]);
});

test("a round is closed once, on what is decided, and its list names nobody", async () => {
  const { buy, run, attempt, records, save, text, root, db } = await teaScene();
  const [twice, again, other, early, erased] = [buy(1, 250), buy(1, 100), buy(2, 300), buy(3, 100), buy(4, 100)];
  Object.assign(again.data, { phone: "+886 912-345-001" });
  Object.assign(early, { created_timestamp: new Date(Date.now() - 9 * DAY) });
  Object.assign(other, { _id: "amy@example.com" });
  buy(5, 100, { description: "鮮奶" });
  buy(6, 100, { invoice: { businessBuyer: true } });
  buy(7, 100, { invoice: { day: daysAgo(0) } });
  await run("verify_invoices");
  await run("erase_person", { phone: erased.data.phone });
  const terms = { ...TERMS, registered_from: daysAgo(5) };

  expect((await attempt("close_entries", terms)).error).toEqual(refusal("leave_undecided", "2 records"));
  expect(await run("close_entries", { ...terms, dry_run: true })).toMatchObject({ tickets: 6, undecided: 2 });
  expect(readdirSync(root)).toEqual([]);

  const closing = { ...terms, leave_undecided: true };
  const [closed, rival] = await Promise.all([run("close_entries", closing), run("close_entries", closing)]);
  expect(rival).toEqual(closed);
  expect(await db.collection("fantail_tickets").distinct("list")).toHaveLength(1);
  const list = text(closed.path);
  expect(closed).toMatchObject({
    tickets: 6,
    people: 2,
    not_rechecked: 3,
    sha256: createHash("sha256").update(list).digest("hex"),
  });
  expect(list).toMatch(/^ticket,person,record\n(\d,[\da-f]{16},[\da-f]{24}\n){6}$/);
  const holders = (record) => rowsOf(list).flatMap(([, person, id]) => (id === String(record._id) ? person : []));
  expect(holders(twice)).toEqual([...holders(again), ...holders(again)]);
  expect(holders(again)).toHaveLength(1);

  await records.deleteOne({ _id: twice._id });
  await save();
  writeFileSync(join(root, closed.path), "edited");
  expect(await run("close_entries", closing)).toEqual(closed);
  expect(text(closed.path)).toBe(list);
  expect((await attempt("close_entries", { ...closing, alternates: 3 })).error).toEqual(
    refusal("alternates", "already closed, with 2"),
  );
  expect((await attempt("close_entries", { ...closing, round: "2" })).error).toEqual(
    refusal("round", "1 is closed and has not been drawn"),
  );

  await db.collection("fantail_tickets").updateMany({}, { $inc: { "entries.0": 1 } });
  expect((await attempt("draw_winners", { ...ROUND, seed: "1" })).error.message).toContain("no longer have its hash");
});

test("a round is drawn once, alternates stand in, and winners sit the next round out", async () => {
  const { buy, run, attempt, text } = await teaScene();
  times(12, (n) => buy(n % 6, 200));
  await run("verify_invoices");
  await run("recheck_approved");
  const closed = await run("close_entries", TERMS);
  expect(closed).toMatchObject({ tickets: 24, not_rechecked: 0 });
  expect((await attempt("draw_winners", { ...ROUND, seed: "１２３" })).error).toEqual(refusal("seed", "full-width"));

  const rivals = await Promise.all(["007", "種子"].map((seed) => attempt("draw_winners", { ...ROUND, seed })));
  expect(rivals.flatMap(({ error }) => error ?? [])).toEqual([refusal("seed", "drawn only once")]);
  const drawn = rivals.find(({ ok }) => ok).result;
  const again = () => run("draw_winners", { ...ROUND, seed: ` ${drawn.seed}\n` });
  expect(await again()).toEqual(drawn);
  const [[first, second], [next, last]] = [drawn.winners, drawn.alternates];
  expect(first).toMatchObject({
    prize: "Bicycle",
    name: "王○明",
    phone: expect.stringMatching(/^0912\*{3}00\d$/),
    withdrawn: false,
  });
  expect(JSON.stringify(rivals)).not.toMatch(/王小明|091234500/);
  expect(text(drawn.path)).toContain(
    `winner 1,Bicycle,${first.ticket},,王小明,${first.phone.replace("***", "345")}\t,`,
  );

  await run("review_records", { action: "reject", ids: [second.record] });
  const replaced = await again();
  expect(replaced.winners).toEqual([first, { ...second, withdrawn: true, replaced_by: next.ticket }]);
  expect(replaced.alternates).toEqual([{ ...next, prize: "Tea", replaces: second.ticket }, last]);

  await run("review_records", { action: "requeue", ids: [first.record] });
  expect((await again()).winners[0]).toEqual({ ...first, doubtful: true });

  const round2 = { ...TERMS, round: "../2", leave_undecided: true };
  expect(await run("close_entries", { ...round2, repeat_winners: true, dry_run: true })).toMatchObject({ people: 6 });
  const later = await run("close_entries", round2);
  expect(later).toMatchObject({ people: 3, tickets: 12, path: "campaigns/tea/%2e.%2f2/tickets.csv" });
  expect(rowsOf(text(later.path)).filter(([, person]) => text(closed.path).includes(person))).toEqual([]);
});
