import { expect, test } from "vitest";
import { isNetworkError } from "../../scripts/lib/sensor/transient.ts";

test.each([
  ["HTTPError", "503 Server Error: for url", true],
  ["Error", "HTTP 404", true],
  ["Error", "got 200, and then status code 429", true],
  ["Error", "HTTP 400", false],
  ["Error", "returned 700 rows", false],
])("%s: %s is transient: %s", (name, message, expected) => {
  expect(isNetworkError(name, message)).toBe(expected);
});
