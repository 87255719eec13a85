// The page reads real files as the desktop program does. The working folder links to them.
import assert from "node:assert/strict";
import { copyFileSync, mkdtempSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";

import { Viewer, gpulanes, launch } from "./viewer.mjs";

const browser = await launch();
after(() => browser.close());

/** For each format, the smallest of its files that the desktop program opens by itself. */
function oneFileOfEachFormat() {
  const files = [];
  for (const corpus of ["corpus", "more-corpus"]) {
    for (const format of readdirSync(corpus, { withFileTypes: true })) {
      if (format.isDirectory()) {
        files.push(filesBySize(join(corpus, format.name)).find(opensWithoutOtherPrograms));
      }
    }
  }
  return files.filter(Boolean);
}

function filesBySize(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  const files = paths.filter((path) => statSync(path).isFile());
  return files.toSorted((first, second) => statSync(first).size - statSync(second).size);
}

/** A page cannot see the files beside a chosen one, so the desktop program must not either. */
function loneCopyOf(path) {
  const copy = join(mkdtempSync("alone-"), basename(path));
  copyFileSync(path, copy);
  return copy;
}

function opensWithoutOtherPrograms(path) {
  try {
    gpulanes("summary", loneCopyOf(path));
    return !path.endsWith(".ncu-rep");
  } catch {
    return false;
  }
}

test("what the page saves of each format has the GPUs and findings that the desktop's has", async () => {
  const files = oneFileOfEachFormat();
  assert.ok(files.length >= 20, files.join());
  const viewer = await Viewer.open(browser);

  for (const file of files) {
    await viewer.choose("Open files…", file);
    await viewer.settle();
    const saved = await viewer.download(() => viewer.press("Control+s"));
    gpulanes("export", loneCopyOf(file), "-o", "desktop.gpulanes", "--force");

    const [fromPage, fromDesktop] = [saved, "desktop.gpulanes"].map(figuresOf);
    assert.deepEqual(fromPage, fromDesktop, file);

    await viewer.click("File");
    await viewer.click("Close all");
  }
  await viewer.close();
});

function figuresOf(path) {
  const { gpus, findings } = JSON.parse(gpulanes("summary", "--json", path));
  return { gpus, findings };
}
