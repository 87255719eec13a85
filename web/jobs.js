// Runs each job of the program in a worker of its own, which gives all its memory back when it ends.

/** A download must have begun to read its bytes by then. */
const DOWNLOAD_PATIENCE_MS = 60_000;

class JobRunner {
  /** @type {Map<number, AbortController>} */
  #running = new Map();
  #lastId = 0;
  #script;
  #program;
  #viewer;

  /** @param {WebAssembly.Module} program @param {Blob} viewer */
  constructor(program, viewer) {
    const scripts = [element("#gpulanes-shared"), element("#gpulanes-worker")];
    const texts = scripts.map((script) => script.textContent ?? "");

    this.#script = URL.createObjectURL(new Blob(texts, { type: "text/javascript" }));
    this.#program = program;
    this.#viewer = viewer;
  }

  /** @param {string} activity @param {Uint8Array<ArrayBuffer>} job @param {JobWatcher} watcher */
  start(activity, job, watcher) {
    const id = ++this.#lastId;
    const stopper = new AbortController();
    this.#running.set(id, stopper);

    const finish = (/** @type {JobEnding} */ ending) => {
      if (!stopper.signal.aborted) {
        this.stop(id);
        watcher.finish(ending);
      }
    };
    this.#run(activity, job, { ...watcher, finish }, stopper.signal).catch((error) => {
      finish({ panic: String(error) });
    });
    return id;
  }

  /** @param {number} id */
  stop(id) {
    this.#running.get(id)?.abort();
    this.#running.delete(id);
  }

  /**
   * @param {string} activity @param {Uint8Array<ArrayBuffer>} job
   * @param {JobWatcher} watcher @param {AbortSignal} signal
   */
  async #run(activity, job, watcher, signal) {
    // Only the job knows which files it reads, so all must be here. It is the one that a link started.
    await fetchHosted(signal, watcher.onProgress);
    if (signal.aborted) {
      return;
    }

    const thread = new Worker(this.#script);
    signal.addEventListener("abort", () => thread.terminate());
    thread.addEventListener("message", (message) => passOn(message.data, watcher));
    thread.addEventListener("error", () => watcher.finish({ panic: "its worker did not start" }));

    /** @type {JobOrder} */
    const order = {
      program: this.#program,
      viewer: this.#viewer,
      files: givenFiles.byPath,
      activity,
      job,
    };
    thread.postMessage(order, [job.buffer]);
  }
}

/** @param {WorkerNews} news @param {JobWatcher} watcher */
function passOn(news, watcher) {
  if ("fraction" in news) {
    watcher.onProgress(news.fraction);
  } else if ("download" in news) {
    download(news.download);
  } else {
    watcher.finish(news.ending);
  }
}

/** @param {File} file */
function download(file) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = file.name;
  link.click();

  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_PATIENCE_MS);
}
