// For `cargo xtask pictures`: takes the screenshots of the docs, from the sample and the fixtures.

import { join } from "node:path";
import { choose, launch, marked } from "./site.js";

/** @param {string} title */
const tab = (title) => `nav a::-p-text(${title})`;

const MEMORY = ["gc.log.gz", "metaspace-loaders.txt.gz"].map((name) => `jdk25-memory/${name}`);
const CODE = ["codelist.txt", "codecache.txt", "memory.txt"].map((name) => `jdk25-compiled/${name}`);

/**
 * Without files, it is of the sample. Each of the clicks is made in turn.
 * @type {{ name: string, files?: string[], clicks?: string[] }[]}
 */
const PICTURES = [
  { name: "overview" },
  { name: "what-if", clicks: [".findings a[href*=exclude]"] },
  { name: "classes", clicks: [tab("Classes"), "#classes-8", "#instances-0", ".inspector .segments ::-p-text(Path)"] },
  { name: "allocations", clicks: [tab("Allocations")] },
  { name: "metaspace", files: MEMORY },
  { name: "loaders", files: MEMORY, clicks: [tab("Loaders")] },
  { name: "native-memory", files: ["jdk25-memory/native.txt"], clicks: [tab("Timeline")] },
  { name: "code-cache-full", files: ["jdk23-full/stdout.txt"] },
  { name: "code", files: CODE, clicks: [tab("Code")] },
  { name: "android", files: ["art/heap.hprof", "art/mapping.txt"] },
];

const site = await launch();
try {
  for (const { name, files, clicks = [] } of PICTURES) {
    const page = await site.browser.newPage();
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "light" }]);
    await page.emulateTimezone("UTC");
    await page.goto(site.url);
    if (files) await choose(page, ...files.map((file) => join(import.meta.dirname, "../fixtures", file)));
    else await page.locator("button::-p-text(Try a sample)").click();
    await marked(page, "opened");
    for (const target of clicks) await page.locator(target).click();
    await page.mouse.move(0, 719);
    await page.evaluate(settled);
    await page.screenshot({ path: `${join(import.meta.dirname, "../../docs/pictures", name)}.png` });
    await page.close();
  }
} finally {
  await site.close();
}

/** Waits until nothing on the page has changed for a second. */
function settled() {
  return new Promise((resolve) => {
    let timer = setTimeout(resolve, 1000);
    new MutationObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(resolve, 1000);
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
  });
}
