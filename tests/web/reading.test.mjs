// Opening files in the page, and looking at them. The working folder has the files.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";

import { Viewer, launch } from "./viewer.mjs";

const browser = await launch();
after(() => browser.close());

const IN_VIEW = / in view$/;

test("a dropped report can be zoomed, selected and searched, with no request made", async () => {
  const viewer = await Viewer.open(browser);
  await viewer.screenshot("welcome");

  await viewer.drop("run.nsys-rep");
  await viewer.find(/^train/);
  await viewer.screenshot("report");
  assert.equal(await viewer.page.title(), "run.nsys-rep – gpulanes");

  const whole = await viewer.find(IN_VIEW);
  const kernel = await viewer.find("gemm");
  await viewer.page.mouse.move(kernel.x, kernel.y);
  await viewer.page.mouse.wheel(0, -200);
  await viewer.find(new RegExp(`^(?!${whole.text}).* in view$`));

  await viewer.press("Home");
  await viewer.drag({ x: 400, y: kernel.y }, { x: 700, y: kernel.y });
  await viewer.find(/ selected: busy /);

  await viewer.press("Control+f");
  await viewer.type("conv2d");
  await viewer.find("3 matches");
  await viewer.press("Enter");
  await viewer.find(/^[123] of 3$/);
  await viewer.screenshot("search");

  assert.deepEqual(viewer.requests, []);
  await viewer.close();
});

test("what cannot work in a browser is absent", async () => {
  const viewer = await Viewer.open(browser);
  const desktopOnly = /^(Live$|Record|Watch|Run a command|Sweep|Quit|Open recent)|typing a path|the nsys/;

  await viewer.click("File");
  await viewer.find("Save as…");
  const texts = await viewer.texts();

  assert.deepEqual(
    texts.filter((text) => desktopOnly.test(text)),
    [],
  );
  await viewer.close();
});

test("chosen files, chosen folders and dropped folders open", async () => {
  mkdirSync("job/.hidden", { recursive: true });
  copyFileSync("run.nsys-rep", "job/run.nsys-rep");
  copyFileSync("trace.json", "job/.hidden/trace.json");

  const ways = [
    (viewer) => viewer.choose("Open files…", "run.nsys-rep"),
    (viewer) => viewer.choose("Open folder…", "job"),
    (viewer) => viewer.drop("job"),
  ];
  for (const give of ways) {
    const viewer = await Viewer.open(browser);
    await give(viewer);
    await viewer.find(/^train/);

    assert.equal(await viewer.page.title(), "run.nsys-rep – gpulanes");
    await viewer.close();
  }
});

test("a file is open only once, but another of its name opens beside it", async () => {
  mkdirSync("other", { recursive: true });
  copyFileSync("run.nsys-rep", "other/trace.json");
  const viewer = await Viewer.open(browser);

  await viewer.drop("trace.json");
  await viewer.find(IN_VIEW);
  await viewer.drop("trace.json");
  await viewer.find(/^1 file already open/);

  await viewer.drop("other/trace.json");
  await viewer.find(/^train/);
  assert.equal(await viewer.page.title(), "trace.json, trace.json – gpulanes");
  await viewer.close();
});

test("a file that cannot open is named, with the cause and the remedy", async () => {
  writeFileSync("notes.txt", "Nothing of a GPU is in here.");
  writeFileSync("kernel.ncu-rep", "NVR\0 and more");
  const viewer = await Viewer.open(browser);

  await viewer.drop("notes.txt", "kernel.ncu-rep", "cut.nsys-rep");

  await viewer.find(/^notes.txt: is not in a known format/);
  await viewer.find(/^kernel.ncu-rep: .* only ncu can read. Open it in the gpulanes desktop app/);
  await viewer.find(/^cut.nsys-rep: .* copy it again/);
  await viewer.close();
});

test("SQL answers, and a query that never ends can be cancelled", async () => {
  const viewer = await Viewer.open(browser, { link: "tab=sql" });
  await viewer.drop("run.nsys-rep");

  const ask = async (sql) => {
    await viewer.click(/^(SELECT|WITH)/);
    await viewer.press("Control+a");
    await viewer.type(sql);
    await viewer.click("Run");
  };

  await ask("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n");
  await viewer.click("Cancel");
  await viewer.find(/the query was cancelled/);

  await ask("SELECT 'kernels: ' || count(*) FROM kernels");
  await viewer.find("kernels: 6");
  await viewer.close();
});

test("a lesson can be walked through", async () => {
  const viewer = await Viewer.open(browser, { theme: "light" });

  await viewer.click(/^3\. Time slicing/);
  await viewer.find("Step 1 of 5");
  await viewer.click("Next →");
  await viewer.click(/^1  One bar that overlaps/);
  await viewer.click("See →");
  await viewer.find(/^As you predicted: One bar/);
  await viewer.screenshot("lesson");

  await viewer.click("Next →");
  await viewer.click("Next →");
  await viewer.click("Next lesson");
  await viewer.find(/^Step 1 of/);
  await viewer.close();
});

test("a presentation ends when the browser leaves the full screen", async () => {
  const viewer = await Viewer.open(browser, { link: "lesson=1" });
  await viewer.find(/ in view$/);

  await viewer.press("F5");
  await viewer.page.locator(":fullscreen").waitFor();
  assert.ok(!(await viewer.texts()).includes("File"));
  await viewer.page.evaluate("document.exitFullscreen()");

  await viewer.find("File");
  await viewer.close();
});

test("the key of a shortcut does not go on to pan", async () => {
  const viewer = await Viewer.open(browser, { link: "sample=mig&view=10ms,11ms" });
  await viewer.find("1.00 ms in view");
  await viewer.settle();
  const before = await viewer.texts();

  // Keys can overtake the request to catch dialogs, unless the page has answered another since.
  const dialog = viewer.page.waitForEvent("filechooser");
  await viewer.screen();

  await viewer.page.keyboard.down("Control");
  await viewer.page.keyboard.down("Shift");
  await viewer.page.keyboard.down("A");
  await dialog;
  await viewer.page.keyboard.up("Control");
  await viewer.press("Shift");

  assert.deepEqual(await viewer.texts(), before);
  await viewer.close();
});

test("the playground and the sample sweep run", async () => {
  const viewer = await Viewer.open(browser);

  await viewer.click("Playground");
  await viewer.find("Simulated");
  await viewer.screenshot("playground");

  await viewer.click("File");
  await viewer.click("Close all");
  await viewer.click("A sweep of MPS splits");
  await viewer.find(/^Use uncapped MPS/);
  await viewer.screenshot("sweep");
  await viewer.close();
});

test("settings outlast a reload", async () => {
  const viewer = await Viewer.open(browser, { link: "sample=mig" });
  await viewer.find("Reading the timeline");

  await viewer.press("i");
  await viewer.page.reload();
  await viewer.started();
  await viewer.find(IN_VIEW);
  await viewer.settle();

  assert.ok(!(await viewer.texts()).includes("Reading the timeline"));
  await viewer.close();
});
