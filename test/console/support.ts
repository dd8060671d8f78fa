// An operator with Chromium, on the console of a real Windmill whose web UI is served at FANTAIL_TEST_WINDMILL.
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, inject, onTestFinished } from "vitest";
import { APP } from "../../cli/build/app.ts";
import { onPath } from "../../cli/server-binary.ts";
import { onWindmill } from "../support/engine.ts";
import { call } from "../support/engine-windmill.ts";

export const OPERATOR = { email: "operator@example.com" };

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"];

/** Has the operator's role, and the console is all that is shared with them, as the manual says. */
export async function operator(context) {
  context.skip(!onWindmill, "needs FANTAIL_TEST_WINDMILL");
  const workspace = inject("workspace");
  const { email } = OPERATOR;
  if (!(await call("GET", "users/list")).some((user) => user.email === email)) {
    await call("POST", "workspaces/add_user", { email, is_admin: false, operator: true });
  }
  const { username } = (await call("GET", "users/list")).find((user) => user.email === email);
  await call("POST", `acls/add/app/${APP}`, { owner: `u/${username}`, write: false });
  // The open-source edition makes no accounts with passwords.
  const token = { impersonate_email: email, expiration: new Date(Date.now() + 3_600_000) };
  return { ...workspace, token: await call("POST", "/users/tokens/impersonate", token) };
}

export async function browserFor(context, user, locale = "en-US") {
  const executablePath = onPath("chromium");
  context.skip(!executablePath, "needs chromium on PATH");
  context.skip(!(await fetch(`${user.url}/user/login`)).ok, "needs a Windmill that serves its web UI");
  const browser = await chromium.launch({ executablePath, args: QUIET });
  onTestFinished(() => browser.close());
  // A zone far from Taipei's, so that a time in the browser's own would show.
  const options = { locale, timezoneId: "America/Lima", viewport: { width: 1280, height: 860 } };
  const page = await browser.newPage(options);
  page.setDefaultTimeout(90_000);
  await page.context().addCookies([{ name: "token", value: user.token, url: user.url }]);
  const outside = [];
  await page.route(
    ({ protocol, origin }) => protocol.startsWith("http") && origin !== user.url,
    (route) => {
      if (route.request().frame() !== page.mainFrame()) outside.push(route.request().url());
      return route.abort();
    },
  );
  onTestFinished(() => expect(outside, "what the app fetched from outside").toEqual([]));
  return page;
}

export async function openConsole(context, user, locale = undefined) {
  const page = await browserFor(context, user, locale);
  await page.goto(`${user.url}/apps_raw/get/${APP}?workspace=${user.id}`);
  const app = page.frameLocator("iframe[title=raw-app]");
  const buttonNamed = (name) => app.getByRole("button", { name, exact: true });
  async function settled() {
    await app.locator("main").waitFor();
    await app.locator(".busy").first().waitFor({ state: "detached" });
  }
  await settled();
  return {
    app,
    page,
    buttonNamed,
    settled,
    async click(name) {
      await buttonNamed(name).click();
      await settled();
    },
    async read(pictureName = "") {
      if (pictureName) await keepPicture(page, pictureName);
      return (await app.locator("main").innerText()).replace(/\s+/g, " ");
    },
  };
}

/** In the folder that FANTAIL_TEST_SCREENSHOTS names, if any. */
export async function keepPicture(page, name) {
  const folder = process.env.FANTAIL_TEST_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}
