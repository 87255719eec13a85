// The page's figures in docs/performance.md. Usage: node tests/web/measure.mjs FILE
import { setTimeout } from "node:timers/promises";

import { Viewer, launch } from "./viewer.mjs";

const PAN_FRAMES = 200;

/** Runs in the page. It times each frame and each piece of work on the page's own thread. */
function installTimers() {
  globalThis.frameTimes = [];
  globalThis.longestPause = 0;

  const requestFrame = globalThis.requestAnimationFrame;
  globalThis.requestAnimationFrame = (draw) =>
    requestFrame((time) => {
      const start = performance.now();
      draw(time);
      globalThis.frameTimes.push(performance.now() - start);
    });

  const observer = new PerformanceObserver((tasks) => {
    for (const task of tasks.getEntries()) {
      globalThis.longestPause = Math.max(globalThis.longestPause, task.duration);
    }
  });
  observer.observe({ type: "longtask" });
}

async function secondsOf(work) {
  const start = performance.now();
  await work();
  return ((performance.now() - start) / 1000).toFixed(1);
}

async function pan(viewer) {
  await viewer.page.mouse.move(600, 200);
  await viewer.page.mouse.wheel(0, -400);
  await setTimeout(1000);

  await viewer.page.evaluate("frameTimes = []");
  await viewer.page.mouse.down({ button: "middle" });
  for (let frame = 0; frame < PAN_FRAMES; frame++) {
    await viewer.page.mouse.move(600 + 3 * (frame % 100), 200);
  }

  const times = await viewer.page.evaluate("frameTimes");
  return times.toSorted((first, second) => first - second);
}

const browser = await launch();
let viewer;
const starting = await secondsOf(async () => {
  viewer = await Viewer.open(browser);
});
await viewer.page.evaluate(installTimers);

const opening = await secondsOf(async () => {
  await viewer.drop(process.argv[2]);
  while ((await viewer.page.title()) === "gpulanes") {
    await setTimeout(50);
  }
});
await viewer.settle();
const pause = await viewer.page.evaluate("longestPause");

const frames = await pan(viewer);
const percentile = (percent) => frames[Math.floor((frames.length * percent) / 100)].toFixed(1);

console.log(`The page starts in ${starting} s, and the file opens in ${opening} s.`);
console.log(`The longest pause while it opens is ${pause} ms.`);
console.log(`Of ${frames.length} frames, the median takes ${percentile(50)} ms and p99 ${percentile(99)} ms.`);
await browser.close();
