// Runs each job of the program in a worker of its own, which gives all its memory back when it ends.
//
// A worker reads its files piece by piece. In WebKit, one of a page from disk cannot read them at all, so it asks for
// a file, and the job starts anew with the whole of that file and of those that came with it.

/** A download must have begun to read its bytes by then. */
const DOWNLOAD_PATIENCE_MS = 60_000;
/** The program refuses a larger file unread. */
const MOST_WHOLE_BYTES = 2 ** 31;

class JobRunner {
  /** @type {Map<number, AbortController>} */
  #running = new Map();
  #lastId = 0;
  #script;
  #program;
  #viewer;

  /** @param {WebAssembly.Module} program @param {string} viewer */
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
    // Only the job knows which files it reads, so all that links have named must be here.
    await fetchHosted(signal, watcher.onProgress);

    /** @type {Set<string>} */
    const wholePaths = new Set();
    /** @type {JobOrder} */
    const order = { program: this.#program, viewer: this.#viewer, files: givenFiles.byPath, activity, job };

    while (!signal.aborted) {
      const request = await this.#runWorker(order, watcher, signal);
      for (const path of givenFiles.find(request.path)?.companions ?? [plainPath(request.path)]) {
        wholePaths.add(path);
      }

      order.job = request.job;
      order.files = await withBytesOf(wholePaths);
    }
  }

  /**
   * @param {JobOrder} order @param {JobWatcher} watcher @param {AbortSignal} signal
   * @returns {Promise<FileRequest>} It is settled only if the worker asks for a file.
   */
  #runWorker(order, watcher, signal) {
    const thread = new Worker(this.#script);
    signal.addEventListener("abort", () => thread.terminate());
    thread.onerror = () => watcher.finish({ panic: "its worker did not start" });

    const buffers = [...order.files.values()].flatMap((file) => file.bytes ?? []);
    thread.postMessage(order, [order.job.buffer, ...buffers]);

    return new Promise((resolve) => {
      thread.onmessage = (/** @type {MessageEvent<WorkerNews>} */ { data: news }) => {
        if ("fraction" in news) {
          watcher.onProgress(news.fraction);
        } else if ("download" in news) {
          download(news.download);
        } else if ("request" in news) {
          thread.onmessage = null;
          thread.terminate();
          resolve(news.request);
        } else {
          watcher.finish(news.ending);
        }
      };
    });
  }
}

/** Gives a copy of the given files, in which each of these has its bytes or a failure. @param {Set<string>} paths */
async function withBytesOf(paths) {
  const files = new Map(givenFiles.byPath);

  for (const path of paths) {
    const blob = files.get(path)?.blob;
    const mayFit = blob !== undefined && blob.size <= MOST_WHOLE_BYTES;
    const bytes = mayFit ? await blob.arrayBuffer().catch(() => undefined) : undefined;

    const failure = bytes ? undefined : "it is too large for this browser, or has changed";
    files.set(path, { blob, bytes, failure });
  }
  return files;
}

/** @param {Download} file */
function download(file) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([file.bytes], { type: "application/octet-stream" }));
  link.download = file.name;
  link.click();

  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_PATIENCE_MS);
}
