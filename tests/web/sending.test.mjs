// Saving and exporting in the page, and opening what the page or the desktop program has exported.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";

import { VIEWER, Viewer, gpulanes, launch } from "./viewer.mjs";

const browser = await launch();
after(() => browser.close());

const LESSON = `
title = "Our own run"

[[step]]
show = "time-sliced"
text = "First a sample."

[[step]]
show = "./traces/"
text = "Then a report."

[[step]]
show = "mig"
text = "At last another sample."
`;

function exportAs(viewer, format) {
  return viewer.download(async () => {
    await viewer.press("Control+e");
    await viewer.click(format);
    await viewer.click("Download");
  });
}

function kernelCountOf(path) {
  return JSON.parse(gpulanes("summary", "--json", path)).gpus[0].kernel_count;
}

function writeLessonFolder() {
  mkdirSync("course/traces", { recursive: true });
  writeFileSync("course/lesson.toml", LESSON);
  writeFileSync("course/traces/run.nsys-rep", readFileSync("run.nsys-rep"));
}

async function assertWalksThroughLesson(viewer) {
  await viewer.find("First a sample.");
  await viewer.click("Next →");
  await viewer.find("serve");
}

test("a page exported from the page has the trace, the note and the view, and can export again", async () => {
  const first = await Viewer.open(browser, { link: "view=20ms,50ms" });
  await first.drop("run.nsys-rep");
  await first.find("30.0 ms in view");
  await first.press("Shift+M");
  await first.type("Look here");
  await first.press("Enter");

  await first.press("Control+e");
  await first.click("Web page");
  await first.screenshot("export");
  const file = await first.download(() => first.click("Download"));
  await first.find(/^Exported to the browser's downloads/);
  await first.close();

  const second = await Viewer.open(browser, { file, theme: "light" });
  await second.find("30.0 ms in view");
  await second.find(/Look here/);
  await second.screenshot("reopened");
  const again = await exportAs(second, "Web page");

  assert.deepEqual(second.requests, []);
  assert.equal(kernelCountOf(again), 6);
  assert.ok(statSync(again).size < statSync(VIEWER).size + 100_000);
  await second.close();
});

test("each other kind of export is downloaded", async () => {
  const viewer = await Viewer.open(browser);
  await viewer.drop("run.nsys-rep");
  await viewer.find(/ in view$/);

  const saved = await viewer.download(() => viewer.press("Control+s"));
  assert.equal(saved, "run.gpulanes");
  assert.equal(kernelCountOf(saved), 6);
  assert.equal(kernelCountOf(await exportAs(viewer, "Chrome JSON")), 6);

  const signs = { CSV: "conv2d", Parquet: "PAR1", SVG: "conv2d</text>", PNG: "IEND" };
  for (const [format, sign] of Object.entries(signs)) {
    const file = await exportAs(viewer, format);
    assert.ok(readFileSync(file).includes(sign), format);
  }
  await viewer.close();
});

test("in a page from the desktop program, a trace's text stays text", async () => {
  const file = "100% <b>.html";
  gpulanes("export", "trace.json", "-o", file);

  const viewer = await Viewer.open(browser, { file, link: "search=bold" });
  await viewer.find("1 match");
  await viewer.press("n");
  await viewer.find("</script><b>bold</b>");

  assert.equal(await viewer.page.locator("b").count(), 0);
  await viewer.close();
});

test("a lesson opens with its folder, and goes on as one page", async () => {
  writeLessonFolder();
  const teacher = await Viewer.open(browser);
  await teacher.drop("course");
  await assertWalksThroughLesson(teacher);

  const fromPage = await exportAs(teacher, "The whole lesson");
  await teacher.close();
  gpulanes("export", "course/lesson.toml", "-o", "from-desktop.html");

  for (const file of [fromPage, "from-desktop.html"]) {
    const student = await Viewer.open(browser, { file });
    await assertWalksThroughLesson(student);
    await student.close();
  }
});

test("what a link names stays, and no earlier load takes its place", async () => {
  writeLessonFolder();
  gpulanes("export", "course/lesson.toml", "-o", "lesson.html");
  gpulanes("export", "run.nsys-rep", "-o", "report.html");

  const places = [
    { file: "lesson.html", link: "step=3" },
    { file: "report.html", link: "sample=mig" },
  ];
  for (const place of places) {
    const viewer = await Viewer.open(browser, place);
    await viewer.settle();

    await viewer.find("Simulated");
    await viewer.close();
  }
});

test("where workers cannot read files, as in WebKit, a lesson opens and is exported all the same", async () => {
  writeLessonFolder();
  const workerStart = '<script id="gpulanes-worker" type="text/plain">';
  const limited = readFileSync(VIEWER, "utf8").replace(workerStart, `${workerStart}FileReaderSync = undefined;`);
  writeFileSync("like-webkit.html", limited);

  const teacher = await Viewer.open(browser, { file: "like-webkit.html" });
  await teacher.drop("course");
  await assertWalksThroughLesson(teacher);
  const file = await exportAs(teacher, "The whole lesson");
  await teacher.close();

  const student = await Viewer.open(browser, { file });
  await assertWalksThroughLesson(student);
  await student.close();
});

test("a lesson without its files says what to drop with it", async () => {
  writeLessonFolder();
  const viewer = await Viewer.open(browser);

  await viewer.drop("course/lesson.toml");

  await viewer.find(/traces.* Drop the lesson's folder/);
  await viewer.close();
});
