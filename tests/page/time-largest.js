// For `cargo xtask bench`: opens a dump that nearly fills a tab, and prints its findings with their times in seconds.

import { launch, marked } from "./site.js";
import { startClock, wasmBytes } from "./timing.js";

const site = await launch();
try {
  const { page, secondsTo } = await startClock(site, process.argv[2], "overview");
  await marked(page, "opened");
  const alert = await page.evaluate(() => document.querySelector("[role=alert]")?.textContent);
  if (alert) throw new Error(alert);
  const [verdict, retained] = [await secondsTo("verdict"), await secondsTo("retained")];
  const findings = await page.$eval(".findings", (cards) => cards.textContent);
  console.log(JSON.stringify({ verdict, retained, findings, wasm_bytes: await wasmBytes(page) }));
} finally {
  await site.close();
}
