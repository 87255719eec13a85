// Loads a trace into Perfetto's WASM trace processor, and prints the text cells of one query.
// Usage: node perfetto.mjs UI_FOLDER TRACE SQL
import { openSync, readFileSync, readSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";

const [folder, trace, query] = process.argv.slice(2);

/** @param {number} number @returns {number[]} */
function varint(number) {
  return number < 128 ? [number] : [(number % 128) + 128, ...varint(Math.floor(number / 128))];
}

/** A protobuf field. @param {number} id @param {number | Uint8Array} value */
function field(id, value) {
  if (typeof value === "number") return Buffer.from([...varint(id * 8), ...varint(value)]);
  return Buffer.concat([Buffer.from([...varint(id * 8 + 2), ...varint(value.length)]), value]);
}

/** The bytes of every field at a path of ids. @param {Buffer} message @param {number[]} path @returns {Buffer[]} */
function fieldsAt(message, [wanted, ...deeper]) {
  const found = [];
  let at = 0;
  /** @returns {number} */
  const number = () => (message[at] < 128 ? message[at++] : message[at++] - 128 + 128 * number());
  while (at < message.length) {
    const tag = number();
    const first = number();
    if (tag % 8 === 0) continue;
    if (tag >> 3 === wanted) found.push(message.subarray(at, at + first));
    at += first;
  }
  return deeper.length ? found.flatMap((inner) => fieldsAt(inner, deeper)) : found;
}

// The engine is written for a web worker, and fetches its WASM file.
class LocalRequest {
  /** @type {Buffer | undefined} */
  response;
  /** @param {string} _method @param {string} url */
  open(_method, url) {
    this.response = readFileSync(join(folder, basename(url)));
  }
  send() {}
}
const worker = Object.assign(globalThis, {
  self: globalThis,
  WorkerGlobalScope: Object,
  XMLHttpRequest: LocalRequest,
  importScripts: () => {},
  location: { href: "file:///" },
  onmessage: (/** @type {{data: unknown}} */ _event) => {},
});
// With `process` in sight, it would take itself for a Node build.
new Function("process", readFileSync(join(folder, "engine_bundle.js"), "utf8"))();

/** @type {Buffer[]} */
const replies = [];
const port = {
  postMessage: (/** @type {Uint8Array} */ bytes) => replies.push(Buffer.from(bytes)),
  onmessage: (/** @type {{data: Buffer}} */ _event) => {},
};
worker.onmessage({ data: port });
await setTimeout();

let sequence = 0;
/** A call of Perfetto's TraceProcessorRpc. @param {number} method @param {Buffer[]} fields */
function call(method, ...fields) {
  port.onmessage({ data: field(1, Buffer.concat([field(1, sequence++), field(2, method), ...fields])) });
  return Buffer.concat(replies.splice(0));
}

/** @param {Buffer[]} errors */
function fail(errors) {
  if (errors.join("")) throw new Error(errors.join("\n"));
}

const [APPEND, FINALIZE, QUERY] = [1, 2, 3];
const [file, block] = [openSync(trace, "r"), Buffer.alloc(16 << 20)];
for (let length = readSync(file, block); length > 0; length = readSync(file, block)) {
  fail(fieldsAt(call(APPEND, field(101, block.subarray(0, length))), [1, 201, 2]));
}
call(FINALIZE);
const answer = call(QUERY, field(103, field(1, Buffer.from(query))));
fail(fieldsAt(answer, [1, 203, 2]));
console.log(fieldsAt(answer, [1, 203, 3, 5]).join("").replaceAll("\0", "\n").trim());
