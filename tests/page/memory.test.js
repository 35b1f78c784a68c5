// The Timeline, metaspace by loader, and printed histograms.

import assert from "node:assert/strict";
import { fixture, save } from "./dumps.js";
import { eventually, follow, go, lists, open, openOn, pick, press, saved, shows, site, text, visit } from "./visit.js";

const told = (...names) => names.map((name) => fixture(`jdk25-memory/${name}`));
const titles = "figure:has(.plot) h2";

visit("a log and a recording share one axis, with a cursor and a zoom that is in the link", async (page) => {
  await openOn(page, "timeline", ...told("gc.log.gz", "recording.jfr", "hsperfdata.gz", "native.txt"));
  await shows(
    page,
    titles,
    /^Metaspace\nClass space\nHeap\nPauses\nAllocation\nCode cache\nClasses\nNative memory\nInstances$/,
  );
  await shows(page, ".findings", /ran out, at its limit of 32\.0 MiB.*keeps growing.*a second/s);
  await shows(page, ".sheet", /Where the process’s memory is.*Heap.*Metaspace.*Threads.*(\d+) of \1 hold/s);
  assert.ok(await page.$(".collection.full"));

  const legend = () => page.$eval("figcaption .legend", (legend) => legend.textContent);
  const atEnd = await legend();
  await page.mouse.move(200, 240);
  await page.waitForSelector(".cursor");
  assert.equal((await page.$$(".cursor")).length, 9);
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

visit("the Timeline leads with what the findings are about, and lists the pauses of its range", async (page) => {
  await openOn(page, "timeline", fixture("health/explicit-gc-g1-21/gc.log.gz"));
  await shows(page, titles, /^Pauses\nHeap\n/);
  await shows(page, ".sheet", /because of System\.gc\(\).*Pauses14 pauses took.*full, System\.gc\(\)4/s);
  await go(page, "time=1-4000", "timeline");
  await shows(page, ".sheet", /Pauses in this range\d pauses? took/);
});

visit("the cursor reaches the readings before and after a collection, and gives their time", async (page) => {
  const line = (id) =>
    `[${id + 1}.250s][info][gc] GC(${id}) Pause Full (Ergonomics) ${50 + id}M->${10 + id}M(64M) 5.0ms\n`;
  await openOn(page, "timeline", save("gc.log", [0, 1, 2].map(line).join("")));
  await shows(page, titles, /^Heap\n/);
  const readout = async () => `${await text(page, ".moment")} ${await text(page, "figure:first-of-type .legend")}`;
  await page.focus(".plots");
  for (const id of [0, 1, 2]) {
    for (const [when, used] of [
      ["before", 50 + id],
      ["after", 10 + id],
    ]) {
      await page.keyboard.press("ArrowRight");
      await eventually(readout, new RegExp(`^${id + 1}\\.25 s · ${when} a collection .*used${used}\\.0 MiB`));
    }
  }
  const { x, y, width } = await (await page.$(".plot")).boundingBox();
  await page.mouse.move(x + width / 2 - 20, y + 20);
  await eventually(readout, /^2\.25 s · before a collection .*used51\.0 MiB/);
  await page.mouse.move(x + width / 2 + 20, y + 20);
  await eventually(readout, /^2\.25 s · after a collection .*used11\.0 MiB/);
});

visit("the chart of pauses fits its range, and tells the pause at each reading of its collection", async (page) => {
  const line = (id) =>
    `[${id + 1}.250s][info][gc] GC(${id}) Pause Full (Ergonomics) 50M->10M(64M) ${id === 0 ? 900 : 5}.0ms\n`;
  await page.goto(`${site.url}#/timeline?v=1&time=2000-5000`);
  await open(page, save("spikes.log", [0, 1, 2, 3, 4].map(line).join("")));
  const chart = () =>
    page.$$eval("figure:has(.plot)", (all) => all.find((one) => one.textContent.startsWith("Pauses"))?.textContent);
  await eventually(chart, /2 ms4 ms/);
  await page.focus(".plots");
  await page.keyboard.press("ArrowRight");
  await shows(page, ".moment", /^2\.25 s · before a collection/);
  await eventually(chart, /^Pauses\s*full5(\.0+)? ms/);
});

visit("allocation samples are a flame graph and a table, in the Timeline's range", async (page) => {
  await open(page, fixture("health/leak-steady-g1-21/recording.jfr.gz"));
  await shows(page, ".findings", /allocated in Workload\.rememberForever, line \d+/);
  await follow(page, "Samples");
  await lists(page, "sites", /^Workload\.rememberForever:\d+\|/);
  await shows(page, ".side", /rememberForever.*Workload\.main.*These are \d+ samples/s);

  await go(page, "", "allocations");
  await lists(page, "sites", /^Workload\.serveRequests\|byte\[\]\|.*\|46%\|/);
  const whole = await text(page, ".totals span");
  // In one step, since a label that was found earlier may have left the page.
  const widthOf = (name) =>
    page.evaluate((name) => {
      const label = [...document.querySelectorAll(".flame text")].find((label) => label.textContent.includes(name));
      return `${label?.closest("svg").getAttribute("width")}`;
    }, name);
  await eventually(() => widthOf("openSessions"), /^45\./);
  await page.locator(".flame text::-p-text(openSessions)").click();
  await eventually(() => widthOf("openSessions"), /^100%/);
  await page.goBack();
  await eventually(() => widthOf("openSessions"), /^45\./);

  await press(page, "Thread");
  await lists(page, "sites", /^main\|/);
  await press(page, "CSV");
  await saved("sites.csv", /^.method,class,bytes,samples,bytes_bound,thread,caller,stack\n,,\d+,\d+,about,main,/);
  await go(page, "time=6000-8000", "allocations");
  await shows(page, ".toolbar", /6 s to 8 s/);
  await eventually(async () => String((await text(page, ".totals span")) === whole), /false/);
});

visit("a single snapshot draws as bars, and its finding leads to the loaders", async (page) => {
  await openOn(page, "timeline", ...told("metaspace-loaders.txt.gz"));
  await shows(page, ".snapshot", /^used[\d.]+ MiB.*committed.*reserved.*limit32\.0 MiB/);
  assert.equal(await page.$(".plot"), null);
  await page.locator("a::-p-text(Show)").click();
  await lists(page, "metaspace", /30 ×rules\.RuleLoader\|1,500\|.* MiB\ndata 0x\w+\|50\|/);
});

visit("a failed check shows its figures and cause, and markup in a loader's name stays text", async (page) => {
  const counters = "sun.gc.metaspace.used=9000\nsun.gc.metaspace.capacity=8000\n";
  await openOn(page, "timeline", save("counters.txt", `${counters}+-- <bootstrap>\n  +-- "<img src=x>", p.Loader\n`));
  await shows(page, ".checks .fails", /used 9,000, capacity 8,000.*torn copy/);
  await go(page, "", "loaders");
  await lists(page, "metaspace", /<img src=x>/);
  assert.equal(await page.$("img"), null);
});

visit("loaders are joined to a dump by class name, and say so", async (page) => {
  const row = (data) => `0x0000000100000010 0x0000000100000020 0x00007f0000000${data} 1 6144 1304 shop.PluginLoader\n`;
  await openOn(
    page,
    "loaders",
    fixture("jdk21-g1/heap.hprof.gz"),
    save("stats.txt", `${row(100)}${row(200)}Total = 2`),
  );
  await lists(page, "metaspace", /2 ×shop\.PluginLoader\|2\|2\.5 KiB\|[\d.]+ KiB\|name\|Loaders\.PLUGINS → /);
  await shows(page, ".notes", /only by class name/);
  await pick(page, "metaspace", "PluginLoader");
  await shows(page, ".side", /PluginLoader.*number/s);
  await press(page, "Classes");
  await lists(page, "loaders", /20 ×/);
});

visit("a printed histogram opens on the Classes screen, beside a dump", async (page) => {
  await openOn(page, "classes", ...told("histogram.txt.gz"));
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
