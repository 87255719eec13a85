// Large files: the page goes on drawing, and refuses what it cannot hold.
import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";

import { Viewer, launch } from "./viewer.mjs";

const browser = await launch();
after(() => browser.close());

/** The page must have outlasted what came before. */
async function assertStillOpensFiles(viewer) {
  await viewer.drop("run.nsys-rep");
  await viewer.find(/^train/);
  assert.equal(await viewer.page.title(), "run.nsys-rep – gpulanes");
}

test("loading shows progress, and Cancel ends its worker", async () => {
  const viewer = await Viewer.open(browser);
  const started = viewer.page.waitForEvent("worker");

  await viewer.drop("endless.json.gz");
  const ended = (await started).waitForEvent("close");
  await viewer.find(/^Reading endless.json.gz… [1-9]\d? %$/);
  await viewer.click("Cancel");

  await ended;
  await assertStillOpensFiles(viewer);
  await viewer.close();
});

test("a million kernels open and pan", async () => {
  const viewer = await Viewer.open(browser, { link: "search=gemm&view=1s,2s" });

  await viewer.drop("million.gpulanes");
  await viewer.find("1,000,000 matches");
  const before = await viewer.texts();

  await viewer.page.keyboard.down("Shift");
  await viewer.drag({ x: 900, y: 200 }, { x: 400, y: 200 });
  await viewer.screenshot("million");

  await viewer.find("1.00 s in view");
  assert.notDeepEqual(await viewer.texts(), before);
  await viewer.close();
});

test("a file past the limit of size is refused unread", async () => {
  writeFileSync("huge.json", "[");
  truncateSync("huge.json", 3 * 2 ** 30);
  const viewer = await Viewer.open(browser);

  await viewer.drop("huge.json");

  await viewer.find(/^huge.json: is over 2.* the gpulanes desktop app/);
  await viewer.close();
});

test("a file past the browser's memory is refused, and the page goes on", async () => {
  // A page of WebAssembly's memory has 64 KiB, so this leaves 64 MiB.
  const smallBrowser = await launch(["--js-flags=--wasm-max-mem-pages=1024"]);
  try {
    const viewer = await Viewer.open(smallBrowser);

    await viewer.drop("million.gpulanes");

    await viewer.find(/^million.gpulanes: needs more memory .* the gpulanes desktop app/);
    await assertStillOpensFiles(viewer);
    await viewer.close();
  } finally {
    await smallBrowser.close();
  }
});
