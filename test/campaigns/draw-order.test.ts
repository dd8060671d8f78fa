import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Ranking, replacements } from "../../scripts/lib/campaigns/draw_order.ts";

/** `people` names the holder of each ticket, from ticket 1 on. */
function draw(people, seed, places) {
  const ranking = new Ranking(seed, places);
  for (const [index, person] of people.entries()) ranking.add(index + 1, { person });
  return ranking.first();
}

test("keeping only the leaders gives what sorting every ticket gives", () => {
  const people = fc.array(fc.nat(40).map(String), { maxLength: 200, size: "max" });
  fc.assert(
    fc.property(people, fc.string({ unit: "grapheme" }), fc.integer({ min: 1, max: 12 }), (holders, seed, places) => {
      const digestOf = (ticket) => createHash("sha256").update(`${seed}:${ticket}`, "utf8").digest();
      const sorted = holders
        .map((person, index) => ({ person, ticket: index + 1, bytes: digestOf(index + 1) }))
        .sort((a, b) => Buffer.compare(a.bytes, b.bytes));
      const firsts = sorted.filter((row) => sorted.find(({ person }) => person === row.person) === row);
      expect(draw(holders, seed, places).map(({ ticket }) => ticket)).toEqual(
        firsts.slice(0, places).map(({ ticket }) => ticket),
      );
    }),
    { seed: 13 },
  );
});

test("over many draws, the chance of each pair of first and second prize follows the tickets", () => {
  const tickets = { a: 1, b: 2, c: 3, d: 6 };
  const [total, draws] = [12, 12_000];
  const people = Object.entries(tickets).flatMap(([person, count]) => Array(count).fill(person));
  const seen = {};
  for (let round = 0; round < draws; round++) {
    const pair = draw(people, String(10_000_000 + round), 2).map(({ person }) => person);
    seen[pair.join("")] = (seen[pair.join("")] ?? 0) + 1;
  }
  const chiSquare = (chanceOf) =>
    Object.entries<number>(seen).reduce((sum, [[first, second], count]) => {
      const expected = draws * chanceOf(tickets[first], tickets[second]);
      return sum + (count - expected) ** 2 / expected;
    }, 0);
  expect(Object.keys(seen)).toHaveLength(12);
  // With 11 degrees of freedom, a fair draw exceeds 31.3 once in a thousand times.
  expect(chiSquare((first, second) => (first / total) * (second / (total - first)))).toBeLessThan(31.3);
  expect(chiSquare(() => 1 / 12)).toBeGreaterThan(1000);
});

test("an alternate who has been named keeps that prize when a higher one falls free", () => {
  const first = replacements([3], [7, 8, 9], []);
  expect(first).toEqual([{ winner: 3, alternate: 7 }]);
  const second = replacements([1, 3], [7, 8, 9], first);
  expect(second).toEqual([...first, { winner: 1, alternate: 8 }]);
  expect(replacements([1, 3], [8, 9], second)).toEqual([second[1], { winner: 3, alternate: 9 }]);
  expect(replacements([1], [7, 8, 9], second)).toEqual([second[1]]);
  expect(replacements([1, 2], [9], [])).toEqual([{ winner: 1, alternate: 9 }]);
});
