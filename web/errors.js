// Tells why the program has stopped. The page and each of its workers run this.

/** Without a panic before it, Rust ends only when it gets no more memory. @param {unknown} error */
function meansLackOfMemory(error) {
  if (error instanceof RangeError) {
    return !/call stack/i.test(error.message);
  }
  return error instanceof WebAssembly.RuntimeError && /unreachable/i.test(error.message);
}
