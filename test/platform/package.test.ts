// Both kinds of install, by npm itself and outside the checkout.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { MongoClient } from "mongodb";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../cli/sources.ts";
import { mongoUri } from "../support/mongo.ts";
import { repoWith } from "../support/repo.ts";

/** A clone that has never seen `npm install`. */
function freshCopy() {
  const copy = repoWith();
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: PACKAGE_ROOT,
  });
  const files = String(listed).split("\0");
  for (const file of files.filter((name) => name && existsSync(join(PACKAGE_ROOT, name)))) {
    cpSync(join(PACKAGE_ROOT, file), join(copy.path, file));
  }
  return copy;
}

async function tarball() {
  const copy = freshCopy();
  return [join(copy.path, (await copy.exec("npm", ["pack", "--silent"])).stdout.trim()), "--ignore-scripts"];
}

async function gitUrl() {
  const copy = freshCopy();
  const commit = "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm copy";
  await copy.exec("sh", ["-c", commit]);
  return [`git+file://${copy.path}`];
}

test.each([
  ["a tarball, with install scripts blocked", tarball],
  ["a git URL", gitUrl],
])("installed from %s, fantail lays itself out and runs the main job", { timeout: 300_000 }, async (_, source) => {
  const database = `package_${source.name}`;
  const client = new MongoClient(mongoUri);
  const data = { invNum: "not a number", invDate: "20230705", random_number: "0123", gov: { status: "審查中" } };
  const records = client.db(database).collection("Data");
  await records.insertOne({ tag: "invoice_paper", created_timestamp: new Date(0), data });
  const resources = {
    "f/fantail/invoice_store": { uri: mongoUri, database },
    // A malformed record gets its verdict without a call.
    "f/fantail/tw_einvoice": { app_id: "unused", api_key: "unused", base_url: mongoUri.replace("mongodb", "http") },
  };
  const repo = repoWith({ "package.json": "{}", "resources.json": JSON.stringify(resources) });

  expect(await repo.exec("npm", ["install", "--prefer-offline", ...(await source())])).toMatchObject({ code: 0 });
  const megabytes = Number.parseInt((await repo.exec("du", ["-sm", "node_modules"])).stdout, 10);
  expect(megabytes).toBeLessThan(250);
  expect(await repo.exec("npx", ["fantail", "install"])).toMatchObject({ code: 0 });
  expect(await repo.exec("npx", ["wmill", "lint", "--locks-required", "f"])).toMatchObject({ code: 0 });
  const job = await repo.exec("npx", ["fantail", "run", "verify_invoices", "--resources", "resources.json"]);
  expect(job).toMatchObject({ code: 0 });
  expect((await records.findOne()).data.gov).toMatchObject({ status: "審核失敗", reason: "malformed" });
  await client.close();
});
