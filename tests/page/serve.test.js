// The page that `heapglass serve` gives: what differs from a tab that has the files itself.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { fixture, saveMany } from "./dumps.js";
import { serveNatively } from "./served.js";
import { marked } from "./site.js";
import { follow, lists, press, saved, shows, site, text, visit } from "./visit.js";

const DUMP = fixture("jdk21-g1/heap.hprof.gz");

/** Another port that leads to the server, as `ssh -L` gives. */
async function tunnel(url, change = (bytes) => bytes) {
  const address = new URL(url);
  const { port } = address;
  const forwarder = createServer((near) => {
    const far = connect(Number(port), "127.0.0.1");
    near.on("error", () => far.destroy()).pipe(far);
    far.on("error", () => near.destroy()).on("close", () => near.end());
    far.on("data", (bytes) => near.write(change(bytes)));
  }).unref();
  await once(forwarder.listen(0, "127.0.0.1"), "listening");
  address.host = `localhost:${forwarder.address().port}`;
  return address.href;
}

visit("through a tunnel, a reload keeps the view, and a second tab has its own settings", async (page) => {
  const url = await tunnel((await serveNatively([DUMP, fixture("jdk25-compiled/codelist.txt")])).url);
  await page.goto(url);
  await marked(page, "verdict");
  await follow(page, "Waste");
  await shows(page, "main", /Free shipping/);
  await page.reload();
  await shows(page, "main", /Free shipping/);

  const second = await site.browser.newPage();
  await second.goto(page.url());
  await second.locator("::-p-text(Share)").click();
  await second.locator("::-p-text(Hide values on screen)").click();
  await shows(second, "main", /^(?!.*Free shipping).*•••/s);
  await press(second, "Save report");
  await saved("heapglass-report.html", /SessionCache/);
  await second.close();
  await page.bringToFront();
  await follow(page, "Code");
  await follow(page, "Waste");
  await shows(page, "main", /Free shipping/);
  assert.equal(await page.evaluate(async () => (await navigator.serviceWorker.getRegistrations()).length), 0);
});

visit("the analysis shows its progress, and can be cancelled and resumed", async (page) => {
  await page.goto(`${(await serveNatively([saveMany("many.hprof", 12_000_000)])).url}#/classes?v=1`);
  // In one step, and at a phase's bar: that of opening comes first, and is soon gone.
  const cancel = () => {
    const bar = document.querySelector(".work");
    const isAnalysing = /^(Indexing|Linking|Marking|Finding)/.test(bar?.textContent ?? "");
    if (isAnalysing) bar.querySelector("button").click();
    return isAnalysing;
  };
  await page.waitForFunction(cancel, { polling: "mutation" });
  await shows(page, "footer", /The analysis was cancelled/);
  await press(page, "Resume");
  await marked(page, "retained");
  await lists(page, "classes", /^byte\[\]\|.*12,000,000/);
});

visit("a lost connection and a dropped file each get their message", async (page, errors) => {
  const { url, server } = await serveNatively([DUMP]);
  await page.goto(url);
  await marked(page, "opened");
  await (await page.$("input[type=file]")).uploadFile(DUMP);
  await shows(page, "[role=alert]", /only the files that heapglass serve was given/);
  server.kill();
  await shows(page, "[role=alert]", /The connection to heapglass serve is lost/);
  assert.doesNotMatch(await text(page, "main"), /Nothing is uploaded/);
  errors.length = 0;
});

visit("a page of another version says so", async (page) => {
  const other = (bytes) => Buffer.from(bytes.toString("latin1").replace(/(server" content=")./, "$1z"), "latin1");
  await page.goto(await tunnel((await serveNatively([DUMP])).url, other));
  await shows(page, "[role=alert]", /another version of Heapglass/);
});
