// Workers that die, and what a worker can reach.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { fixture, saveHuge } from "./dumps.js";
import { lists, open, shows, site, visit } from "./visit.js";

const DUMP = fixture("jdk8-parallel/heap.hprof.gz");
const [LEAD, HELPER] = ["", "helper"];

/** Firefox lets no test run code in a worker, so this is served in front of the worker's script. */
function obey() {
  const channel = new BroadcastChannel("orders");
  channel.onmessage = async ({ data: { name, url } }) => {
    if (name !== self.name) return;
    const isFetched = url && (await fetch(url, { mode: "no-cors" }).then(Boolean, () => false));
    channel.postMessage({ url, isFetched });
    if (url) return;
    reportError(new Error("out of luck"));
    setTimeout(() => close());
  };
}
const [script, bytes] = [...site.host.files].find(([name]) => /^hg-worker.*\.js$/.test(name));
site.host.files.set(script, Buffer.concat([Buffer.from(`(${obey})();`), bytes]));

/** The workers of that name fetch `url`, or without one, die. */
const order = (page, name, url) =>
  page.evaluate(
    (name, url) =>
      new Promise((resolve) => {
        const channel = new BroadcastChannel("orders");
        // A helper may still be starting.
        const timer = setInterval(() => channel.postMessage({ name, url }), 100);
        channel.onmessage = ({ data }) => {
          if (data.url !== url) return;
          clearInterval(timer);
          resolve(data.isFetched);
        };
      }),
    name,
    url,
  );

visit("a worker that dies is replaced", async (page, errors) => {
  await open(page, DUMP);
  await order(page, LEAD, "");
  await shows(page, "[role=alert]", /The analysis stopped.*out of luck/);
  errors.length = 0;
  await open(page, DUMP);
  await lists(page, "classes", /^shop\.Link\|.*\|50,000\|/m);
});

visit("the lead does the share of helpers that have died", async (page, errors) => {
  await open(page, DUMP);
  await order(page, HELPER, "");
  await open(page, saveHuge("shared.hprof", 64));
  await lists(page, "classes", /^byte\[\]\|.*\|64\|/m);
  errors.length = 0;
});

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
