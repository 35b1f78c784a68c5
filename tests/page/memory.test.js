// The Timeline, metaspace by loader, and printed histograms.

import assert from "node:assert/strict";
import { fixture, save } from "./dumps.js";
import { eventually, go, lists, open, pick, press, shows, text, visit } from "./visit.js";

const told = (...names) => names.map((name) => fixture(`jdk25-memory/${name}`));
const titles = "figure:has(.plot) h2";

visit("a log and a recording share one axis, with a cursor and a zoom that is in the link", async (page) => {
  await open(page, ...told("gc.log.gz", "recording.jfr", "hsperfdata.gz", "native.txt"));
  await shows(page, titles, /^Metaspace\nClass space\nHeap\nCode cache\nClasses\nNative memory\nInstances$/);
  await shows(page, ".findings", /ran out, at its limit of 32\.0 MiB.*keeps growing.*a second/s);
  await shows(page, ".sheet", /Where the process’s memory is.*Heap.*Metaspace.*Threads.*(\d+) of \1 hold/s);
  assert.ok(await page.$(".collection.full"));

  const legend = () => page.$eval("figcaption .legend", (legend) => legend.textContent);
  const atEnd = await legend();
  await page.mouse.move(200, 240);
  await page.waitForSelector(".cursor");
  assert.equal((await page.$$(".cursor")).length, 7);
  assert.notEqual(await legend(), atEnd);

  await page.mouse.down();
  await page.mouse.move(400, 240, { steps: 3 });
  await page.mouse.up();
  await eventually(() => page.url(), /time=\d+-\d+/);
  const zoomed = await text(page, ".ruler text");
  await page.focus(".plots");
  await page.keyboard.press("0");
  await eventually(() => page.url(), /v=1$/);
  assert.notEqual(await text(page, ".ruler text"), zoomed);

  await page.type(".history input[type=search]", "HashMap$Node");
  await shows(page, "figure:has(.plot) .legend", /\nHashMap\$Node|\nConcurrentHashMap\$Node/);
});

visit("a single snapshot draws as bars, and its finding leads to the loaders", async (page) => {
  await open(page, ...told("metaspace-loaders.txt.gz"));
  await shows(page, ".snapshot", /^used[\d.]+ MiB.*committed.*reserved.*limit32\.0 MiB/);
  assert.equal(await page.$(".plot"), null);
  await page.locator("a::-p-text(Show)").click();
  await lists(page, "metaspace", /30 ×rules\.RuleLoader\|1,500\|.* MiB\ndata 0x\w+\|50\|/);
});

visit("a failed check shows its figures and cause, and markup in a loader's name stays text", async (page) => {
  const counters = "sun.gc.metaspace.used=9000\nsun.gc.metaspace.capacity=8000\n";
  await open(page, save("counters.txt", `${counters}+-- <bootstrap>\n  +-- "<img src=x>", p.Loader\n`));
  await shows(page, ".checks .fails", /used 9,000, capacity 8,000.*torn copy/);
  await go(page, "", "loaders");
  await lists(page, "metaspace", /<img src=x>/);
  assert.equal(await page.$("img"), null);
});

visit("loaders are joined to a dump by class name, and say so", async (page) => {
  const row = (data) => `0x0000000100000010 0x0000000100000020 0x00007f0000000${data} 1 6144 1304 shop.PluginLoader\n`;
  await go(page, "", "loaders");
  await open(page, fixture("jdk21-g1/heap.hprof.gz"), save("stats.txt", `${row(100)}${row(200)}Total = 2`));
  await lists(page, "metaspace", /2 ×shop\.PluginLoader\|2\|2\.5 KiB\|[\d.]+ KiB\|name\|Loaders\.PLUGINS → /);
  await shows(page, ".notes", /only by class name/);
  await pick(page, "metaspace", "PluginLoader");
  await shows(page, ".side", /PluginLoader.*number/s);
  await press(page, "Classes");
  await lists(page, "loaders", /20 ×/);
});

visit("a printed histogram opens on the Classes screen, beside a dump", async (page) => {
  await open(page, ...told("histogram.txt.gz"));
  await page.type("input[type=search]", "RuleLoader");
  await lists(page, "classes", /^rules\.RuleLoader\|30\|/);
  await press(page, "Package");
  await lists(page, "classes", /^rules\|30\|.*\nrules\.RuleLoader/);
  await open(page, fixture("jdk21-g1/heap.hprof.gz"));
  await shows(page, ".summary h1", /^Dump$/);
  await page.focus(".summary select");
  await page.keyboard.press("ArrowDown");
  await shows(page, ".summary h1", /^Histogram$/);
});
