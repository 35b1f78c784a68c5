// For `cargo xtask bench`: prints the seconds from choosing a dump to its painted histogram, and to its
// finished index, in a new browser.

import { setTimeout } from "node:timers/promises";
import { choose, launch, marked } from "./site.js";

const site = await launch();
try {
  const page = await site.browser.newPage();
  await page.goto(site.url);
  await page.evaluate(() => addEventListener("change", () => performance.mark("chosen"), true));
  // A person takes this long to find the file, and the browser has finished starting by then.
  await setTimeout(3000);
  await choose(page, process.argv[2]);
  const times = [await marked(page, "histogram"), await marked(page, "opened")];
  const chosen = await page.evaluate(() => performance.getEntriesByName("chosen")[0].startTime);
  if (await page.$("[role=alert]")) throw new Error("the page did not read the whole dump");
  console.log(JSON.stringify(times.map((time) => (time - chosen) / 1000)));
} finally {
  await site.close();
}
