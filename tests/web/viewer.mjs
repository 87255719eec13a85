// Drives the page in Chromium, as a user would: by the pointer, the keys and the texts on screen.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
const SCREENSHOTS = join(PROJECT, "target", "web-screenshots");
const PATIENCE_MS = 120_000;
const FLAGS = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--disable-background-networking",
  "--disable-component-update",
];

export const VIEWER = process.env.GPULANES_PAGE ?? join(PROJECT, "dist", "gpulanes.html");

export function launch(moreFlags = []) {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: [...FLAGS, ...moreFlags] });
}

/** Runs the desktop program, which tests/suite/browser.rs names. */
export function gpulanes(...words) {
  const env = { ...process.env, GPULANES_VIEWER: VIEWER };
  const options = { env, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 };
  return execFileSync(process.env.GPULANES_PROGRAM, words, options);
}

export class Viewer {
  /** The address of each request that left the page, its own loading aside. */
  requests = [];
  errors = [];

  /** Opens a page from disk, with no network, or else from a server of the test's. */
  static async open(browser, { file = VIEWER, address, link = "", theme = "dark" } = {}) {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 720 },
      colorScheme: theme,
      offline: address === undefined,
      permissions: ["clipboard-read", "clipboard-write"],
    });

    const viewer = new Viewer(await context.newPage());
    await viewer.page.goto(`${address ?? pathToFileURL(resolve(file))}#${link}`);
    await viewer.started();
    return viewer;
  }

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.errors.push(String(error)));
    page.context().on("request", (request) => {
      const isLocal = /^(data|blob):/.test(request.url());
      if (!isLocal && !request.isNavigationRequest()) {
        this.requests.push(request.url());
      }
    });
  }

  async started() {
    const message = this.page.locator("#message");
    await message.filter({ hasText: "Starting", visible: true }).waitFor({ state: "detached" });
    assert.ok(await message.isHidden(), await message.textContent());
  }

  async close() {
    await this.page.context().close();
    assert.deepEqual(this.errors, []);
  }

  /** Draws a frame, and gives its texts and whether work is under way. */
  screen() {
    return this.page.evaluate("readScreen()");
  }

  async texts() {
    const screen = await this.screen();
    return screen.texts.map((shown) => shown.text);
  }

  /** Waits for a text that equals a string or matches a pattern. Of several, it gives the topmost layer's. */
  async find(wanted) {
    const matches = ({ text }) => (wanted instanceof RegExp ? wanted.test(text) : text === wanted);
    return this.#waitFor(String(wanted), (screen) => screen.texts.findLast(matches));
  }

  /** One piece of work may start the next a frame later, so two frames in a row must have none. */
  async settle() {
    let wasWorking = true;
    await this.#waitFor("the end of all work", (screen) => {
      const isSettled = !wasWorking && !screen.isWorking;
      wasWorking = screen.isWorking;
      return isSettled;
    });
  }

  async #waitFor(what, attempt) {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const screen = await this.screen();
      const found = attempt(screen);
      if (found) {
        return found;
      }

      const texts = screen.texts.map((shown) => shown.text).join(" | ");
      assert.ok(Date.now() < deadline, `${what} did not come. The page shows: ${texts}`);
      await setTimeout(50);
    }
  }

  async click(wanted) {
    // A menu or dialog is laid out in one frame, and moves to its place in the next.
    await this.find(wanted);
    await this.screen();
    const { x, y } = await this.find(wanted);
    await this.clickAt(x, y);
  }

  async clickAt(x, y) {
    await this.page.mouse.move(x, y);
    await this.screen();
    await this.page.mouse.click(x, y);
    await this.screen();
  }

  async drag(from, to) {
    const mouse = this.page.mouse;
    const steps = [
      () => mouse.move(from.x, from.y),
      () => mouse.down(),
      () => mouse.move((from.x + to.x) / 2, (from.y + to.y) / 2),
      () => mouse.move(to.x, to.y),
      () => mouse.up(),
    ];
    for (const step of steps) {
      await step();
      await this.screen();
    }
  }

  async press(keys) {
    await this.page.keyboard.press(keys);
    await this.screen();
    await this.screen();
  }

  async type(text) {
    await this.page.keyboard.type(text);
    await this.screen();
  }

  /** Drags real files or folders onto the page, through the browser's own handling of a drop. */
  async drop(...paths) {
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files: paths.map((path) => resolve(path)), dragOperationsMask: 1 };

    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await session.send("Input.dispatchDragEvent", { type, x: 600, y: 400, data });
    }
    await session.detach();
  }

  /** Clicks what opens a file dialog, and picks the paths in that. */
  async choose(button, ...paths) {
    const dialog = this.page.waitForEvent("filechooser");
    await this.click(button);
    await (await dialog).setFiles(paths);
  }

  /** Keeps what `act` makes the page download in the working folder, and gives its name. */
  async download(act) {
    const started = this.page.waitForEvent("download");
    await act();

    const download = await started;
    await download.saveAs(download.suggestedFilename());
    return download.suggestedFilename();
  }

  clipboard() {
    return this.page.evaluate("navigator.clipboard.readText()");
  }

  /** For people to look at. No test compares pixels. */
  async screenshot(name) {
    mkdirSync(SCREENSHOTS, { recursive: true });
    await this.settle();
    await this.page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
  }
}
