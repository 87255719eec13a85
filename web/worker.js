// A worker, which runs one job of the program and is then ended.

/** A read costs about the same up to this size. */
const BLOCK_BYTES = 1 << 20;
const MOST_KEPT_BLOCKS = 32;
/** The page hears of progress in steps of at least this fraction. */
const PROGRESS_STEP = 0.005;

/** The blocks that were read last, the oldest first. @type {Map<string, Uint8Array>} */
const keptBlocks = new Map();
/** @type {JobOrder} */
let order;
let reportedFraction = 0;

/** What the program calls. Its side is in src/platform/browser/worker_script.rs. */
const worker = {
  activity() {
    return order.activity;
  },

  job() {
    return order.job;
  },

  /**
   * Fills the start of `buffer` and gives the count of bytes, or throws the cause as text.
   * @param {string} path @param {number} offset @param {Uint8Array} buffer
   */
  read(path, offset, buffer) {
    const block = blockOf(path, Math.floor(offset / BLOCK_BYTES));
    const start = offset % BLOCK_BYTES;
    const bytes = block.subarray(start, start + buffer.length);

    buffer.set(bytes);
    return bytes.length;
  },

  /** @param {number} fraction */
  reportProgress(fraction) {
    if (Math.abs(fraction - reportedFraction) >= PROGRESS_STEP) {
      reportedFraction = fraction;
      tell({ fraction });
    }
  },

  viewer() {
    return order.viewer;
  },

  /** @param {string} name @param {Uint8Array<ArrayBuffer>} bytes */
  download(name, bytes) {
    const copy = bytes.slice();
    tell({ download: { name, bytes: copy } }, [copy.buffer]);
  },

  /** @param {Uint8Array} bytes These lie in the program's memory, so they are copied. */
  finish(bytes) {
    const output = bytes.slice();
    tell({ ending: { output } }, [output.buffer]);
  },

  /** @param {string} panic */
  fail(panic) {
    // This is how Rust fails to make a list of over 2 GiB.
    const lacksMemory = panic === "capacity overflow";
    tell({ ending: lacksMemory ? {} : { panic } });
  },
};

/** @param {WorkerNews} news @param {Transferable[]} moved */
function tell(news, moved = []) {
  postMessage(news, moved);
}

/** @param {string} path @param {number} position */
function blockOf(path, position) {
  const key = `${position} ${path}`;
  const block = keptBlocks.get(key) ?? readBlock(path, position);

  keptBlocks.delete(key);
  keptBlocks.set(key, block);
  if (keptBlocks.size > MOST_KEPT_BLOCKS) {
    const [oldest] = keptBlocks.keys();
    keptBlocks.delete(oldest);
  }
  return block;
}

/** @param {string} path @param {number} position */
function readBlock(path, position) {
  const file = givenFiles.find(path);
  if (file?.blob === undefined || file.failure !== undefined) {
    throw file?.failure ?? "it was not given to the page";
  }

  const start = position * BLOCK_BYTES;
  if (file.bytes !== undefined) {
    return new Uint8Array(file.bytes).subarray(start, start + BLOCK_BYTES);
  }

  const block = tryToRead(file.blob.slice(start, start + BLOCK_BYTES));
  if (block !== undefined) {
    return block;
  }

  const readsAnyBlob = tryToRead(new Blob(["test"])) !== undefined;
  if (!readsAnyBlob) {
    tell({ request: { path, job: order.job } });
  }
  throw "the browser cannot reach it, or it has changed since it was given to the page";
}

/** @param {Blob} blob */
function tryToRead(blob) {
  try {
    return new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));
  } catch {
    return undefined;
  }
}

onmessage = async (/** @type {MessageEvent<JobOrder>} */ message) => {
  order = message.data;
  givenFiles.byPath = order.files;

  try {
    await wasm_bindgen({ module_or_path: order.program });
  } catch (error) {
    tell({ ending: meansLackOfMemory(error) ? {} : { panic: String(error) } });
  }
};
