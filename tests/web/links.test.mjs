// Links to a sample, a lesson, a hosted trace and a view.
import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";

import { VIEWER, Viewer, launch } from "./viewer.mjs";

// A static host of the page and of the working folder.
const server = createServer((request, response) => {
  const url = new URL(request.url, address);
  const name = url.searchParams.get("file") ?? url.pathname.slice(1);
  if (name === "viewer.html") {
    response.setHeader("Content-Type", "text/html");
    response.end(readFileSync(VIEWER));
  } else if (existsSync(name)) {
    response.end(readFileSync(name));
  } else {
    response.writeHead(404).end();
  }
});
await once(server.listen(0, "127.0.0.1"), "listening");
const port = server.address().port;
const address = `http://127.0.0.1:${port}/viewer.html`;

// Unlike 127.0.0.1, this name for the same server counts as insecure.
const insecureAddress = `http://lab.test:${port}/viewer.html`;
const browser = await launch(["--host-resolver-rules=MAP lab.test 127.0.0.1"]);
after(async () => {
  await browser.close();
  server.close();
});

async function copiedLink(viewer) {
  await viewer.settle();
  await viewer.press("Shift+L");
  await viewer.find(/^The link is on the clipboard/);
  return new URL(await viewer.clipboard()).hash.slice(1);
}

test("a link opens a hosted trace at its view, and the copied link says the same", async () => {
  const link = "trace=run.nsys-rep&view=20ms,50ms&select=25ms,30ms&search=gemm&tab=kernels";
  const viewer = await Viewer.open(browser, { address, link });

  await viewer.find("30.0 ms in view");
  await viewer.find(/^5 ms selected/);
  await viewer.find("3 matches");

  assert.equal(
    decodeURIComponent(await copiedLink(viewer)),
    link.replaceAll("ms", "000000ns"),
  );
  assert.deepEqual(viewer.requests, [`http://127.0.0.1:${port}/run.nsys-rep`]);
  await viewer.close();
});

test("a link opens a lesson at a step, and a changed link is followed", async () => {
  const viewer = await Viewer.open(browser, { link: "lesson=3&step=3" });
  await viewer.find("Step 3 of 5");
  assert.equal(await copiedLink(viewer), "lesson=time-slicing&step=3");

  await viewer.page.evaluate("location.hash = 'sample=mig&view=1ms,3ms'");
  await viewer.find("2.00 ms in view");
  assert.match(await copiedLink(viewer), /^sample=mig&view=/);
  await viewer.close();
});

test("a link to a dropped file's view says that it lacks the file", async () => {
  const viewer = await Viewer.open(browser);
  await viewer.drop("run.nsys-rep");
  await viewer.find(/ in view$/);

  assert.match(await copiedLink(viewer), /^view=/);
  await viewer.find(/It holds only the view/);
  await viewer.close();
});

test("a link that holds only a view waits for its files", async () => {
  const viewer = await Viewer.open(browser, { link: "view=20ms,50ms" });
  await viewer.find(/^The link holds only a view/);

  await viewer.drop("run.nsys-rep");

  await viewer.find("30.0 ms in view");
  await viewer.close();
});

test("what a link cannot hold is named", async () => {
  const viewer = await Viewer.open(browser, { link: "sample=mps-70-30" });
  await viewer.find(/ in view$/);

  await viewer.press("Shift+M");
  await viewer.type("Look here");
  await viewer.press("Enter");
  await viewer.settle();
  await viewer.press("Shift+L");
  await viewer.find(/It lacks the offsets, zones, declarations and notes/);

  await viewer.press("Control+g");
  await viewer.click("Static partitions");
  await viewer.press("Shift+L");
  await viewer.find(/^A link cannot hold a scenario of your own/);
  await viewer.close();
});

test("addresses that differ only in their query are different files", async () => {
  const link = "trace=get%3Ffile=run.nsys-rep&trace=get%3Ffile=trace.json";
  const viewer = await Viewer.open(browser, { address, link });

  await viewer.find(/ in view$/);

  assert.equal(await viewer.page.title(), "get, get – gpulanes");
  await viewer.close();
});

test("over plain HTTP, text is copied and a picture is refused", async () => {
  const viewer = await Viewer.open(browser, { address: insecureAddress, link: "sample=mig" });
  await viewer.find(/ in view$/);

  await viewer.press("Shift+L");
  await viewer.press("Shift+P");
  await viewer.find(/may not copy pictures/);

  // Only a secure page may read the clipboard.
  await viewer.page.goto(address);
  assert.ok((await viewer.clipboard()).startsWith(`${insecureAddress}#sample=mig`));
  await viewer.close();
});

test("over plain HTTP, a dropped folder opens", async () => {
  mkdirSync("job");
  copyFileSync("run.nsys-rep", "job/run.nsys-rep");
  const viewer = await Viewer.open(browser, { address: insecureAddress });

  await viewer.drop("job");

  await viewer.find(/^train/);
  await viewer.close();
});

test("a link that cannot be followed says why", async () => {
  const cases = [
    [{ link: "lesson=99" }, /only \d+ lessons/],
    [{ link: "trace=run.nsys-rep" }, /opened from disk cannot fetch files/],
    [{ address, link: "trace=missing.json" }, /^missing.json: .*status 404/],
    [{ address, link: "trace=50%25.json" }, /^50%.json: .*status 404/],
    [{ address, link: `trace=http://localhost:${port}/run.nsys-rep` }, /only its own host/],
  ];

  for (const [place, complaint] of cases) {
    const viewer = await Viewer.open(browser, place);
    await viewer.find(complaint);
    await viewer.close();
  }
});
