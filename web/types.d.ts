// What the scripts pass to each other, for the type checker.

/** One that a link names has a `url`, and once fetched a `blob` or the cause of the `failure`. */
interface GivenFile {
  blob?: Blob;
  url?: string;
  failure?: string;
  /** What was dropped or chosen together with it, by path. */
  companions?: string[];
  /** The whole file, for a worker that cannot read the blob. */
  bytes?: ArrayBuffer;
}

/** What a worker is given to start with. */
interface JobOrder {
  program: WebAssembly.Module;
  /** The page's own HTML, with no trace inside. */
  viewer: string;
  files: Map<string, GivenFile>;
  activity: string;
  job: Uint8Array<ArrayBuffer>;
}

/** With neither field, the worker ran out of memory. */
interface JobEnding {
  output?: Uint8Array;
  panic?: string;
}

/** The worker cannot read blobs. It gives the job back, to be started anew with this file's bytes. */
interface FileRequest {
  path: string;
  job: Uint8Array<ArrayBuffer>;
}

interface Download {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

type WorkerNews = { fraction: number } | { download: Download } | { request: FileRequest } | { ending: JobEnding };

interface JobWatcher {
  onProgress: (fraction: number) => void;
  finish: (ending: JobEnding) => void;
}

/** What one frame shows. Each text has the position of its middle. */
interface ScreenTexts {
  texts: { text: string; x: number; y: number }[];
  isWorking: boolean;
}

/** Runs the program's `main`. wasm-bindgen writes this function. */
declare function wasm_bindgen(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
