// Workers that die or stall, and what a worker can reach.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { fixture, saveHuge } from "./dumps.js";
import { choose, launch, marked, runInWorkers } from "./site.js";
import { lists, open, openOn, press, shows, site, visit } from "./visit.js";

const DUMP = fixture("jdk8-parallel/heap.hprof.gz");
const [LEAD, HELPER] = ["lead", "helper"];

function obey() {
  const { slice } = Blob.prototype;
  const channel = new BroadcastChannel("orders");
  channel.onmessage = async ({ data: { name, deed } }) => {
    if (name !== self.name) return;
    if (deed === "stall") ReadableStreamBYOBReader.prototype.read = () => new Promise(() => {});
    if (deed === "stall in pieces") {
      Blob.prototype.slice = function (start, end) {
        const part = slice.call(this, start, end);
        if (start > 0 && end < this.size) part.stream = () => new ReadableStream({ type: "bytes" });
        return part;
      };
    }
    const isFetched = deed.startsWith("http") && (await fetch(deed, { mode: "no-cors" }).then(Boolean, () => false));
    channel.postMessage({ done: deed, isFetched });
    if (deed !== "die") return;
    reportError(new Error("out of luck"));
    setTimeout(() => close());
  };
}
runInWorkers(site, `(${obey})();`);

/** The workers of that name "die", "stall" at their next read, "stall in pieces" only, or fetch the URL that `deed` is. */
const order = (page, name, deed) =>
  page.evaluate(
    (name, deed) =>
      new Promise((resolve) => {
        const channel = new BroadcastChannel("orders");
        // A helper may still be starting.
        const timer = setInterval(() => channel.postMessage({ name, deed }), 100);
        channel.onmessage = ({ data }) => {
          if (data.done !== deed) return;
          clearInterval(timer);
          resolve(data.isFetched);
        };
      }),
    name,
    deed,
  );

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
