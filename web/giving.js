// How files come to the page: chosen, named by a link, or exported inside it.

/** Files by their paths, which begin with a file or folder that the user picked. @typedef {Map<string, File>} Batch */

/** @param {boolean} folders @returns {Promise<string[]>} None if the user cancels. */
async function addChosen(folders) {
  const input = document.createElement("input");
  input.type = "file";
  input.multiple = true;
  input.webkitdirectory = folders;

  await new Promise((resolve) => {
    input.addEventListener("change", resolve);
    input.addEventListener("cancel", resolve);
    input.showPicker();
  });

  /** @type {Batch} */
  const batch = new Map();
  for (const file of input.files ?? []) {
    batch.set(file.webkitRelativePath || file.name, file);
  }
  return addBatch(batch);
}

/**
 * A browser does not say where a file lies. So a batch goes into a made-up folder if other files
 * have its names, as a second `trace.json` would.
 * @param {Batch} batch @returns {string[]} The files and folders that the user picked.
 */
function addBatch(batch) {
  const picked = new Set([...batch.keys()].map((path) => path.split("/")[0]));

  let folder = "";
  for (let number = 2; !fitsInto(folder, batch, picked); number++) {
    folder = `batch ${number}/`;
  }

  const companions = [...batch.keys()].map((path) => folder + path);
  for (const [path, blob] of batch) {
    givenFiles.byPath.set(folder + path, { blob, companions });
  }
  return [...picked].toSorted().map((name) => folder + name);
}

/**
 * Whether all that already lies under the picked names is in the batch too.
 * @param {string} folder @param {Batch} batch @param {Set<string>} picked
 */
function fitsInto(folder, batch, picked) {
  for (const [fullPath, known] of givenFiles.byPath) {
    const path = fullPath.slice(folder.length);
    const isUnderPicked = fullPath.startsWith(folder) && picked.has(path.split("/")[0]);

    if (isUnderPicked && !isSameFile(known.blob, batch.get(path))) {
      return false;
    }
  }
  return true;
}

/** @param {Blob | undefined} known @param {File | undefined} file */
function isSameFile(known, file) {
  if (!(known instanceof File) || file === undefined) {
    return false;
  }
  return known.size === file.size && known.lastModified === file.lastModified;
}

/**
 * The file is fetched when a job starts. Throws a sentence if it cannot be.
 * @param {string} address @returns {string} Its path.
 */
function addHosted(address) {
  const remedy = "Download the file and drop it here.";
  if (location.protocol === "file:") {
    throw `The link names ${address}, but a page that is opened from disk cannot fetch files. Drop the file here.`;
  }
  if (!URL.canParse(address, location.href)) {
    throw `The link names ${address}, which is no address. ${remedy}`;
  }

  const url = new URL(address, location.href);
  if (url.origin !== location.origin) {
    throw `The link names ${address}, but this page reaches only its own host. ${remedy}`;
  }

  const name = nameIn(url.pathname) || "trace";
  let path = name;
  for (let number = 2; isTakenByOther(path, url.href); number++) {
    path = `batch ${number}/${name}`;
  }

  givenFiles.byPath.set(path, { url: url.href });
  return path;
}

/** @param {string} path @param {string} url */
function isTakenByOther(path, url) {
  const known = givenFiles.byPath.get(path);
  return known !== undefined && known.url !== url;
}

/** @param {string} pathname The path of an address. */
function nameIn(pathname) {
  try {
    return plainPath(decodeURIComponent(pathname));
  } catch {
    // It has a lone %, or is not UTF-8.
    return plainPath(pathname);
  }
}

/**
 * Fetches the files that links have named. One that fails is tried again only for a new link.
 * @param {AbortSignal} signal @param {(fraction: number) => void} onProgress
 */
async function fetchHosted(signal, onProgress) {
  for (const file of givenFiles.byPath.values()) {
    const { url, blob, failure } = file;
    if (url === undefined || blob !== undefined || failure !== undefined) {
      continue;
    }

    try {
      file.blob = await fetchBlob(url, signal, onProgress);
    } catch (error) {
      file.failure = typeof error === "string" ? error : "its host did not send it";
    }
  }
}

/** @param {string} url @param {AbortSignal} signal @param {(fraction: number) => void} onProgress */
async function fetchBlob(url, signal, onProgress) {
  const response = await fetch(url, { signal });
  if (!response.ok || response.body === null) {
    throw `its host answered with status ${response.status}`;
  }

  const size = Number(response.headers.get("Content-Length"));
  let received = 0;
  const counter = new TransformStream({
    transform(/** @type {Uint8Array} */ piece, controller) {
      received += piece.length;
      onProgress(size > 0 ? Math.min(received / size, 1) : 0);
      controller.enqueue(piece);
    },
  });
  return new Response(response.body.pipeThrough(counter)).blob();
}

/**
 * Takes what was exported out of the page, and gives it as a file under the page's name.
 * @returns {string | undefined} Its path. A bare viewer has none.
 */
function addCarried() {
  const contents = element("#gpulanes-contents");
  if (!contents.textContent?.trim()) {
    return undefined;
  }

  // The program reads this like any exported page.
  const parts = [element("meta[name=generator]").outerHTML, contents.outerHTML];
  contents.textContent = "";

  const fileName = location.pathname.split("/").at(-1) ?? "";
  const path = nameIn(fileName) || "index.html";
  givenFiles.byPath.set(path, { blob: new Blob(parts) });
  return path;
}

/** @param {string} selector */
function element(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}
