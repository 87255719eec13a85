// Takes the files and folders that are dropped on the page.

/** @typedef {DataTransferItem & { getAsFileSystemHandle?(): Promise<FileSystemDirectoryHandle | null> }} DroppedItem */

/** @param {DataTransfer} transfer @returns {Promise<string[]>} The dropped files and folders. */
async function addDropped(transfer) {
  /** @type {Batch} */
  const batch = new Map();

  // The items are gone after the first wait.
  const walks = [];
  for (const item of transfer.items) {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();

    if (entry?.isDirectory) {
      walks.push(addFolder(item, entry, batch));
    } else if (file !== null) {
      batch.set(file.name, file);
    }
  }

  try {
    await Promise.all(walks);
  } catch {
    return [addUnlistedFolder()];
  }
  return addBatch(batch);
}

/**
 * Chromium lists no entries for a page from disk, and other browsers have no handles.
 * @param {DroppedItem} item @param {FileSystemEntry} entry @param {Batch} batch
 */
async function addFolder(item, entry, batch) {
  const handle = isSecureContext ? await item.getAsFileSystemHandle?.() : undefined;

  if (handle) {
    await addHandle(handle, handle.name, batch);
  } else {
    await addEntry(entry, batch);
  }
}

/** @param {FileSystemFileHandle | FileSystemDirectoryHandle} handle @param {string} path @param {Batch} batch */
async function addHandle(handle, path, batch) {
  if (handle.kind === "file") {
    batch.set(path, await handle.getFile());
    return;
  }

  for await (const inner of handle.values()) {
    await addHandle(inner, `${path}/${inner.name}`, batch);
  }
}

/** @param {FileSystemEntry} entry @param {Batch} batch */
async function addEntry(entry, batch) {
  if (entry.isFile) {
    const fileEntry = /** @type {FileSystemFileEntry} */ (entry);
    const file = await new Promise((resolve, reject) => fileEntry.file(resolve, reject));
    batch.set(entry.fullPath.slice(1), file);
    return;
  }

  // A folder's entries come some at a time.
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) {
      return;
    }
    await Promise.all(entries.map((inner) => addEntry(inner, batch)));
  }
}

/** @returns {string} The path of a stand-in, so that the program tells of the failure. */
function addUnlistedFolder() {
  const path = "the dropped folder";
  const failure = "the browser would not list it, so choose it with Open folder";

  givenFiles.byPath.set(path, { failure });
  return path;
}
