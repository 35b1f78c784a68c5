// The saved report, and hiding values on screen.

import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fixture, folder, saveHostile, unpacked } from "./dumps.js";
import { ask, eventually, go, lists, open, press, saved, shows, site, text, visit } from "./visit.js";

const SECRET = /session-\d|Free shipping/;
const choose = (page, label) => page.locator(`label::-p-text(${label})`).click();
const openMenu = (page) => page.click("header .menu:has(.share-menu) summary");

visit("a report has values only if asked, fetches nothing, and keeps markup as text", async (page) => {
  await open(page, saveHostile("<b id=evil>.hprof"));
  await openMenu(page);
  await press(page, "Save report");
  assert.doesNotMatch(await saved("heapglass-report.html", /SESSIONS.*<\/html>/s), /session-\d|=1\+1/);
  await choose(page, "Include those values");
  await press(page, "Save report");
  site.host.files.set("report.html", Buffer.from(await saved("heapglass-report.html", /<\/html>/)));

  await page.goto(`${site.url}report.html`);
  for (const hostile of ["<b id=evil>.hprof", "=SUM(A1:A999)", "=1+1</td><img src=x id=evil", "=<i id=evil>x</i>"]) {
    assert.ok((await text(page, "main")).includes(hostile), hostile);
  }
  assert.equal(await page.$("#evil, script, [src], [href]:not([href='data:,'])"), null);
});

visit("hostile strings and thread names stay text on the page and in CSV", async (page) => {
  await open(page, saveHostile("hostile.hprof"));
  for (const [screen, table, cell] of [
    ["threads", "threads", /,'=<i id=evil>x<\/i>,/],
    ["waste", "waste", /,'=1\+1<\/td><img src=x id=evil,/],
  ]) {
    await go(page, "", screen);
    await lists(page, table, /id=evil/);
    assert.equal(await page.$("#evil"), null);
    await press(page, "CSV");
    await saved(`${table}.csv`, cell);
  }
});

visit("the switch hides values on every screen, and a link keeps it on", async (page) => {
  await open(page, fixture("jdk21-g1/heap.hprof.gz"));
  await ask(page, "SELECT OBJECTS SESSIONS FROM OBJECTS shop.SessionCache");
  await page.locator("#results-0").click();
  await lists(page, "contents", SECRET);
  await openMenu(page);
  await choose(page, "Hide values on screen");
  await lists(page, "contents", /\[•••\]/);
  assert.match(page.url(), /hide=1/);

  const query = (query) => new URLSearchParams({ query });
  for (const [screen, view, table] of [
    ["classes", "select=java.util.HashMap%24Node", "instances"],
    ["classes", "select=java.lang.String", "instances"],
    ["classes", "select=byte%5B%5D", "instances"],
    ["waste", "", "waste"],
    ["waste", "search=session", "waste"],
    ["query", query("SELECT s, toString(s), s.value[0] FROM java.lang.String s"), "results"],
  ]) {
    await go(page, `hide=1&${view}`, screen);
    await lists(page, table, /•••/);
    assert.doesNotMatch(await page.content(), SECRET);
  }
  await shows(page, "header", /Values hidden/);
});

visit("Back keeps values hidden, and what was typed before does not come back", async (page) => {
  const typed = /Free.shipping|session-\d/;
  const isClean = async () => {
    const boxes = await page.$$eval("input, textarea", (all) => all.map((box) => box.value));
    assert.doesNotMatch([await page.content(), await page.evaluate("location.href"), ...boxes].join(), typed);
  };
  await open(page, fixture("jdk21-g1/heap.hprof.gz"));
  await go(page, "", "waste");
  await lists(page, "waste", SECRET);
  await go(page, "search=Free+shipping", "waste");
  await shows(page, ".notes", /live strings? found/);
  await ask(page, 'SELECT * FROM java.lang.String s WHERE toString(s) LIKE "session-1.*"');
  await lists(page, "results", SECRET);

  await openMenu(page);
  await choose(page, "Hide values on screen");
  await page.waitForFunction(() => document.querySelector("textarea")?.value === "");
  await isClean();
  await choose(page, "Hide values on screen");
  await lists(page, "results", SECRET);
  await choose(page, "Hide values on screen");
  await shows(page, "header", /Values hidden/);

  for (let step = 0; step < 2; step++) {
    await page.evaluate(
      () =>
        new Promise((arrived) => {
          addEventListener("hashchange", () => arrived(), { once: true });
          history.back();
        }),
    );
    await lists(page, "waste", /•••/);
    await isClean();
    assert.match(await page.evaluate("location.hash"), /hide=1/);
  }
});

visit("a report after a comparison by holder has that, the cards, and what retains most", async (page) => {
  await go(page, "changes-by=holder&changes=shop", "compare");
  await open(page, fixture("jdk21-g1/heap.hprof.gz"), fixture("jdk8-parallel/heap.hprof.gz"));
  await lists(page, "changes", /SESSIONS/);
  await openMenu(page);
  await press(page, "Save report");
  site.host.files.set("report.html", Buffer.from(await saved("heapglass-report.html", /<\/html>/)));
  await page.goto(`${site.url}report.html`);
  const tables = await text(page, "table");
  assert.match(tables, /^Changes by holder.*shop\.SessionCache\.SESSIONS/m);
  assert.match(tables, /^What retains most.*SESSIONS · java\.util\.HashMap48 B2\.2 MiB.*java\.lang\.Thread/m);
  assert.match(tables, /UTC · [\d.]+ MiB on disk · JVM A \(Shop\).*JVM B/);
  assert.match(await text(page, ".card .chain"), /SessionCache\.SESSIONS/);
  assert.match(await text(page, ".treemap .of-0"), /shop\.Session/);
});

visit("a redacted dump is saved without its text, and opens with the same suspect", async (page) => {
  await open(page, fixture("jdk21-g1/heap.hprof.gz"));
  await openMenu(page);
  await press(page, "Save redacted dump");
  const path = join(folder, "heap-redacted.hprof");
  await eventually(() => `${existsSync(path) && statSync(path).size > unpacked("jdk21-g1").length}`, /true/);
  assert.ok(unpacked("jdk21-g1").includes("Free shipping") && !readFileSync(path).includes("Free shipping"));
  await page.goto(site.url);
  await open(page, path);
  await shows(page, "[role=alert]", /was redacted\. Its text/);
  await shows(page, ".card .chain", /^SessionCache\.SESSIONSHashMap2,000 × Session$/m);
});
