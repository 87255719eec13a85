// Starts the program in the page, and does for it what needs the browser.

const carriedPath = addCarried();
// It is taken before the program changes the page.
const viewer = `<!doctype html>\n${document.documentElement.outerHTML}\n`;

/** @type {JobRunner} */
let jobs;
let hasFailed = false;
let isWorking = true;
let hasUnsavedNotes = false;
let wakeWindow = () => {};
/** Those who wait for the texts of the next frame. @type {((screen: ScreenTexts) => void)[]} */
const textReaders = [];

/** What the program calls. Its side is in src/platform/browser/page_script.rs. */
const page = {
  canvas() {
    return element("canvas");
  },

  address() {
    return location.href.split("#")[0];
  },

  carriedFile() {
    return carriedPath;
  },

  /**
   * The program calls this once, when its window is ready.
   * @param {(paths: string[]) => void} onDrop
   * @param {(fragment: string) => void} onLink
   * @param {() => void} onLeavingFullScreen
   * @param {(event: KeyboardEvent) => boolean} isShortcut
   * @param {() => void} wake
   */
  listen(onDrop, onLink, onLeavingFullScreen, isShortcut, wake) {
    wakeWindow = wake;

    // The canvas keeps its events to itself, so they are caught on their way to it.
    const early = { capture: true };
    addEventListener("drop", (event) => passDropOn(event, onDrop), early);
    addEventListener("keydown", (event) => keepKeyFromBrowser(event, isShortcut), early);

    document.addEventListener("fullscreenchange", () => {
      if (document.fullscreenElement === null) {
        onLeavingFullScreen();
      }
    });

    const followLink = () => onLink(location.hash.slice(1));
    addEventListener("hashchange", followLink);
    followLink();

    element("#message").hidden = true;
    element("canvas").focus();
  },

  addHostedFile: addHosted,

  /** @param {boolean} folders @param {(paths: string[]) => void} finish */
  chooseFiles(folders, finish) {
    // A browser may refuse to show its dialog, which then counts as cancelled.
    addChosen(folders).then(finish, () => finish([]));
  },

  /** @param {() => void} work */
  later(work) {
    setTimeout(work);
  },

  /**
   * @param {string} activity @param {Uint8Array} job It lies in the program's memory.
   * @param {JobWatcher["onProgress"]} onProgress @param {JobWatcher["finish"]} finish
   */
  startJob(activity, job, onProgress, finish) {
    return jobs.start(activity, job.slice(), { onProgress, finish });
  },

  /** @param {number} id */
  stopJob(id) {
    jobs.stop(id);
  },

  /** @param {string} title */
  setTitle(title) {
    document.title = title;
  },

  /** A refusal does no harm: the presentation then fills the page. @param {boolean} isOn */
  setFullScreen(isOn) {
    if (isOn) {
      document.documentElement.requestFullscreen?.().catch(console.warn);
    } else if (document.fullscreenElement) {
      document.exitFullscreen().catch(console.warn);
    }
  },

  /** A page that comes over plain HTTP has none. */
  hasClipboard() {
    return isSecureContext;
  },

  /** This older way of copying needs no HTTPS. @param {string} text */
  copyBySelecting(text) {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const field = document.createElement("textarea");
    field.value = text;

    // The window must not learn of this copy, or it would copy something of its own.
    field.addEventListener("copy", (event) => event.stopPropagation());
    document.body.append(field);
    field.select();
    document.execCommand("copy");

    field.remove();
    focused.focus();
  },

  /** @param {boolean} working @param {boolean} unsavedNotes */
  setState(working, unsavedNotes) {
    isWorking = working;
    hasUnsavedNotes = unsavedNotes;
  },

  wantsTexts() {
    return textReaders.length > 0;
  },

  /** @param {string} json */
  takeTexts(json) {
    for (const reader of textReaders.splice(0)) {
      reader({ texts: JSON.parse(json), isWorking });
    }
  },

  /** Only the first cause shows, since later ones follow from it. @param {string} cause */
  showFailure(cause) {
    if (hasFailed) {
      return;
    }
    hasFailed = true;
    hasUnsavedNotes = false;

    const remedy = "Reload the page, or use the gpulanes desktop app, which also opens this file.";
    const message = element("#message");
    message.textContent = `The page has stopped. ${cause} ${remedy}`;
    message.hidden = false;
  },
};

/** For tests, which cannot look into a canvas. @returns {Promise<ScreenTexts>} */
function readScreen() {
  return new Promise((resolve) => {
    textReaders.push(resolve);
    wakeWindow();
  });
}

/** @param {DragEvent} event @param {(paths: string[]) => void} onDrop */
async function passDropOn(event, onDrop) {
  event.preventDefault();
  if (event.dataTransfer !== null) {
    onDrop(await addDropped(event.dataTransfer));
  }
}

/** @param {KeyboardEvent} event @param {(event: KeyboardEvent) => boolean} isShortcut */
function keepKeyFromBrowser(event, isShortcut) {
  if (!hasFailed && isShortcut(event)) {
    event.preventDefault();
  }
}

/** @param {unknown} error */
function showIfFatal(error) {
  if (meansLackOfMemory(error)) {
    page.showFailure("What is open needs more memory than this browser gives a page.");
  } else if (error instanceof RangeError || error instanceof WebAssembly.RuntimeError) {
    page.showFailure(`It met a bug in gpulanes: ${error.message}.`);
  }
}

async function compileProgram() {
  const base64 = element("#gpulanes-program").textContent?.trim();
  const packed = await fetch(`data:;base64,${base64}`);
  const unpacked = packed.body?.pipeThrough(new DecompressionStream("gzip"));

  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(unpacked, { headers }));
}

async function start() {
  addEventListener("error", (event) => showIfFatal(event.error));
  addEventListener("unhandledrejection", (event) => showIfFatal(event.reason));
  element("canvas").addEventListener("webglcontextlost", () => {
    page.showFailure("The browser has taken its graphics away.");
  });
  addEventListener("beforeunload", (event) => {
    if (hasUnsavedNotes) {
      event.preventDefault();
    }
  });

  const program = await compileProgram();
  jobs = new JobRunner(program, viewer);
  await wasm_bindgen({ module_or_path: program });
}

start().catch((error) => {
  page.showFailure(`This browser is too old for it, or the file is damaged (${error}).`);
});
