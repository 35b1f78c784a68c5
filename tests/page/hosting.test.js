// The site as a team hosts it: its size, offline use, new versions, and links to dumps beside it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { fixture, unpacked } from "./dumps.js";
import { marked } from "./site.js";
import { eventually, lists, open, press, reloadByForce, shows, site, text, visit } from "./visit.js";

const { files, requests } = site.host;
const LINKS = /^shop\.Link\|.*\|50,000\|/m;
const link = (page, query, view = "") => page.goto(`${site.url}?${query}${view}`);
const cacheNames = (page) => page.evaluate(async () => (await caches.keys()).join("\n"));
const isControlled = (page) => page.evaluate(() => String(navigator.serviceWorker.controller?.state));

visit("the Start screen needs at most 500 KB, compressed", async (page) => {
  const isLater = (name) => /^(hg-lead|hg-helper|offline|sample)/.test(name);
  const needed = [...files].filter(([name]) => !isLater(name));
  const bytes = needed.reduce((sum, [, file]) => sum + gzipSync(file).length, 0);
  assert.ok(bytes <= 500_000, `${bytes} bytes`);
  await shows(page, "h1", /Drop a heap dump/);
  assert.ok(
    requests.findIndex(isLater) === -1 ||
      requests.findIndex(isLater) > requests.findIndex((name) => /^hg-web.*wasm$/.test(name)),
  );
});

visit("a tab that was loaded past the service worker comes under it", async (page) => {
  await eventually(() => isControlled(page), /activated/);
  await reloadByForce(page);
  await eventually(() => isControlled(page), /activated/);
});

visit("after one visit the page works offline, and a new version replaces it", async (page, errors) => {
  await eventually(() => isControlled(page), /activated/);
  site.host.isDown = true;
  try {
    await page.goto(`${site.url}?again#/classes?v=1`);
    await open(page, fixture("jdk8-parallel/heap.hprof.gz"));
    await lists(page, "classes", LINKS);
  } finally {
    site.host.isDown = false;
  }

  const build = (await cacheNames(page)).split(" ").at(-1);
  for (const [name, file] of [...files].filter(([name]) => name.includes(build) || /^(index|offline)\./.test(name))) {
    files.delete(name);
    const isStamped = !name.includes(build);
    files.set(
      name.replace(build, "next"),
      isStamped ? Buffer.from(Buffer.from(file).toString().replaceAll(build, "next")) : file,
    );
  }
  await page.goto(site.url);
  assert.equal(await page.$eval("script[data-build]", (script) => script.dataset.build), "next");
  await eventually(() => cacheNames(page), /^heapglass \S+ next$/);
  site.host.isDown = true;
  try {
    await page.goto(`${site.url}?once-more`);
    await press(page, "Try a sample");
    await shows(page, ".findings", /QUOTES/);
    await link(page, "url=heap.hprof");
    await shows(page, "[role=alert]", /the server cannot be reached\.Dismiss$/);
  } finally {
    site.host.isDown = false;
  }
  errors.length = 0;
});

visit("a link opens files that are beside the page, at its view and with progress", async (page) => {
  const [dump, gate] = [unpacked("jdk21-g1"), {}];
  files.set("dumps/web 1.hprof", (_, response) => {
    response.writeHead(200, { "Content-Length": dump.length }).write(dump.subarray(0, 2 << 20));
    gate.open = () => response.end(dump.subarray(2 << 20));
  });
  files.set("hierarchy.txt", readFileSync(fixture("jdk21-g1/hierarchy.txt")));
  await link(page, "url=dumps/web%201.hprof&url=hierarchy.txt", "#/classes?v=1&select=shop.Priced&assignable=1");
  await shows(page, ".work", /Downloading web 1\.hprof[\d.]+ [KM]iB of [\d.]+ MiB/);
  gate.open();
  await marked(page, "opened");
  await shows(page, ".selected", /shop\.Priced\d+ instances/);
  assert.match(page.url(), /\?url=dumps/);

  await link(page, "url=dumps/web%201.hprof");
  await shows(page, ".work", /Downloading/);
  await press(page, "Cancel");
  await page.waitForSelector(".work", { hidden: true });
  assert.equal(await text(page, "[role=alert]"), "");
  await shows(page, ".remark", /Cancelled, and not opened: dumps\/web 1\.hprof/);
});

visit("a server that never answers gives way to the offline copy", async (page) => {
  await eventually(() => isControlled(page), /activated/);
  const index = files.get("index.html");
  files.set("index.html", () => {});
  try {
    await page.goto(`${site.url}?stalled`);
    await shows(page, "h1", /Drop a heap dump/);
  } finally {
    files.set("index.html", index);
  }
});

visit("a dump that the host sends as an encoding says so", async (page, errors) => {
  const dump = unpacked("jdk21-g1");
  const members = Buffer.concat([dump.subarray(0, 4 << 20), dump.subarray(4 << 20)].map((part) => gzipSync(part)));
  files.set("encoded.hprof.gz", (_, response) => response.writeHead(200, { "Content-Encoding": "gzip" }).end(members));
  await link(page, "url=encoded.hprof.gz");
  await shows(page, "[role=alert]", /sent it with Content-Encoding: gzip/);
  errors.length = 0;
});

visit("a link that cannot be followed says why", async (page, errors) => {
  let reached = 0;
  const other = createServer((_, response) => response.end(String(++reached)));
  await new Promise((resolve) => other.listen(0, "127.0.0.1", resolve));
  const elsewhere = `//127.0.0.1:${other.address().port}/heap.hprof`;
  const login = "<!DOCTYPE html><title>Sign in</title>";
  files.set("login", (_, response) => response.writeHead(200, { "Content-Type": "text/html" }).end(login));
  files.set("untyped", Buffer.from(login));
  files.set("guarded", (_, response) => response.writeHead(403).end());
  files.set("away", (_, response) => response.writeHead(302, { Location: elsewhere }).end());
  files.set("broken", (_, response) => {
    response.writeHead(200, { "Content-Length": 9 << 20 }).write(unpacked("jdk8-parallel").subarray(0, 1 << 20));
    setTimeout(() => response.destroy(), 300);
  });
  try {
    for (const [url, reason] of [
      [elsewhere, /is on another origin/],
      ["data:,x", /is on another origin/],
      ["", /no address after it/],
      ["absent.hprof", /no such file \(status 404\)/],
      ["login", /its login page/],
      ["untyped", /is a web page.*login/],
      ["guarded", /wants a login \(status 403\)/],
      ["away", /leads to another origin/],
      ["broken", /broke off after/],
    ]) {
      await link(page, new URLSearchParams({ url }));
      await shows(page, "[role=alert]", reason);
      await shows(page, "h1", /Drop a heap dump/);
    }
    assert.equal(reached, 0);
    // The browser itself reports each failed request. The page must add nothing to that.
    assert.deepEqual(
      errors.splice(0).filter((error) => !/Failed to load|Content.Security.Policy/.test(error)),
      [],
    );
  } finally {
    other.close();
  }
});
