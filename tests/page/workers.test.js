// Workers that die or stall, and what a worker can reach.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { fixture, saveHuge, saveShared } from "./dumps.js";
import { choose, launch, marked, runInWorkers } from "./site.js";
import { go, lists, open, openOn, press, shows, site, visit } from "./visit.js";

const DUMP = fixture("jdk8-parallel/heap.hprof.gz");
const [LEAD, HELPER] = ["lead", "helper"];

function obey() {
  const { slice } = Blob.prototype;
  const channel = new BroadcastChannel("orders");
  const id = Math.random();
  const die = () => {
    channel.postMessage({ diedAt: Date.now() });
    reportError(new Error("out of luck"));
    setTimeout(() => close());
  };
  let errandsLeft = Infinity;
  // Before the worker's own listener, which gives the bytes away.
  addEventListener("message", ({ data }) => data?.[1].length > 0 && !data[2] && --errandsLeft === 0 && die());
  channel.onmessage = async ({ data: { name, deed } }) => {
    if (name !== self.name) return;
    if (deed === "stall") ReadableStreamBYOBReader.prototype.read = () => new Promise(() => {});
    if (deed === "read slowly") {
      const { read } = ReadableStreamBYOBReader.prototype;
      ReadableStreamBYOBReader.prototype.read = async function (view) {
        channel.postMessage({ readAt: Date.now() });
        await new Promise((resolve) => setTimeout(resolve, 50));
        return read.call(this, view.subarray(0, 1000));
      };
    }
    if (deed === "be patient") {
      const { setTimeout } = self;
      self.setTimeout = (then, millis) => setTimeout(then, millis > 1000 ? 1e9 : millis);
    }
    if (deed === "stall in pieces") {
      Blob.prototype.slice = function (start, end) {
        const part = slice.call(this, start, end);
        if (start > 0 && end < this.size) part.stream = () => new ReadableStream({ type: "bytes" });
        return part;
      };
    }
    // The lead sends so many errands only if the first were done.
    if (deed === "die in the survey") errandsLeft = 25;
    const isFetched = deed.startsWith("http") && (await fetch(deed, { mode: "no-cors" }).then(Boolean, () => false));
    channel.postMessage({ done: deed, id, isFetched });
    if (deed === "die") die();
  };
}
runInWorkers(site, `(${obey})();`);

/**
 * The workers of that name "die", "die in the survey" of the dominators, "stall" at their next read, "stall in pieces"
 * only, "read slowly", "be patient" with helpers for ever, or fetch the URL that `deed` is.
 */
const order = (page, name, deed) =>
  page.evaluate(
    (name, deed) =>
      new Promise((resolve) => {
        const channel = new BroadcastChannel("orders");
        // A helper may still be starting.
        const timer = setInterval(() => channel.postMessage({ name, deed }), 100);
        const workers = name === "lead" ? 1 : Math.min(navigator.hardwareConcurrency, 7);
        const done = new Set();
        channel.onmessage = ({ data }) => {
          if (data.done !== deed || done.add(data.id).size < workers) return;
          clearInterval(timer);
          resolve(data.isFetched);
        };
      }),
    name,
    deed,
  );

/** From now on, `window.heard` has the last of each thing that a worker said. */
const listen = (page) =>
  page.evaluate(() => {
    window.heard = {};
    window.orders = new BroadcastChannel("orders");
    window.orders.onmessage = ({ data }) => Object.assign(window.heard, data);
  });

visit("a worker that dies is replaced", async (page, errors) => {
  await openOn(page, "classes", DUMP);
  await order(page, LEAD, "die");
  await shows(page, "[role=alert]", /The analysis stopped.*out of luck/);
  errors.length = 0;
  await open(page, DUMP);
  await lists(page, "classes", /^shop\.Link\|.*\|50,000\|/m);
});

for (const deed of ["die", "stall"]) {
  visit(`the lead does the share of helpers that ${deed}`, async (page, errors) => {
    await openOn(page, "classes", DUMP);
    await order(page, HELPER, deed);
    for (const arrays of [64, 65]) {
      await open(page, saveHuge(`${deed}-${arrays}.hprof`, arrays));
      await lists(page, "classes", new RegExp(`^byte\\[\\]\\|.*\\|${arrays}\\|`, "m"));
    }
    errors.length = 0;
  });
}

const SHARED = saveShared("shared.hprof", 1_100_000);

for (const deed of ["live", "die in the survey", "stall"]) {
  visit(`dominators, waste and a search are right with helpers that ${deed}`, async (page, errors) => {
    await order(page, HELPER, deed === "stall" ? "live" : deed);
    await listen(page);
    await openOn(page, "dominators", SHARED);
    // The leaves take 24 bytes each, and 4 in each of the two arrays.
    await lists(page, "dominators", /\|24 B\|33\.6 MiB\n1,100,000 ×byte\[\]\|/);
    assert.equal(await page.evaluate(() => "diedAt" in window.heard), deed === "die in the survey");
    if (deed === "stall") await order(page, HELPER, deed);
    await go(page, "waste=arrays", "waste");
    await lists(page, "waste", /\|1,100\|25\.8 KiB\|/);
    await go(page, "search=leaf+99", "waste");
    await shows(page, "main", /11,000 arrays found/);
    if (deed === "die in the survey") errors.length = 0;
  });
}

visit("Cancel waits for no helper that reads for a search", async (page) => {
  await openOn(page, "dominators", SHARED);
  await marked(page, "retained");
  await order(page, HELPER, "stall");
  await order(page, LEAD, "be patient");
  await go(page, "search=leaf", "waste");
  await press(page, "Cancel");
  await page.waitForSelector(".work", { hidden: true });
});

visit("helpers stop reading for a search that is cancelled", async (page) => {
  await openOn(page, "dominators", SHARED);
  await marked(page, "retained");
  await order(page, HELPER, "read slowly");
  await listen(page);
  await go(page, "search=leaf", "waste");
  await page.waitForFunction(() => window.heard.readAt);
  await press(page, "Cancel");
  // At that pace, their jobs would take minutes.
  await page.waitForFunction(() => Date.now() - window.heard.readAt > 1000, { polling: 100, timeout: 60_000 });
});

visit("the bar shows what helpers have counted, and Cancel waits for no piece", async (page) => {
  await openOn(page, "classes", DUMP);
  await order(page, HELPER, "start");
  await order(page, LEAD, "stall in pieces");
  await choose(page, saveHuge("stalled.hprof", 64));
  await page.waitForFunction(() => document.querySelector(".work progress")?.position > 0.3);
  await press(page, "Cancel");
  await page.waitForSelector(".work", { hidden: true });
});

for (const [fate, answer] of [
  ["is missing", (_, response) => response.writeHead(404).end()],
  ["never comes", () => {}],
]) {
  test(`the lead works alone if the helpers' program ${fate}`, async () => {
    const lacking = await launch();
    try {
      const program = [...lacking.host.files.keys()].find((name) => /^hg-helper.*\.wasm$/.test(name));
      lacking.host.files.set(program, answer);
      const page = await lacking.browser.newPage();
      await page.goto(`${lacking.url}#/classes?v=1`);
      await choose(page, saveHuge("alone.hprof", 64));
      await marked(page, "retained");
      await lists(page, "classes", /^byte\[\]\|.*\|64\|/m);
      assert.ok(lacking.host.requests.includes(program));
    } finally {
      await lacking.close();
    }
  });
}

visit("neither the page nor its workers can reach another origin", async (page, errors) => {
  let requests = 0;
  const other = createServer((_, response) => response.end(String(++requests)));
  await new Promise((resolve) => other.listen(0, "127.0.0.1", resolve));
  try {
    await open(page, DUMP);
    const fromPage = (url) => page.evaluate((url) => fetch(url, { mode: "no-cors" }).then(Boolean, () => false), url);
    for (const attempt of [fromPage, (url) => order(page, LEAD, url), (url) => order(page, HELPER, url)]) {
      assert.equal(await attempt(`http://127.0.0.1:${other.address().port}/`), false);
      assert.equal(await attempt(site.url), true);
    }
    assert.equal(requests, 0);
    errors.length = 0;
  } finally {
    other.close();
  }
});
