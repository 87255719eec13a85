// The files that the user has given to the page. The page and each of its workers run this.

const givenFiles = {
  /** By the paths under which the program knows them. @type {Map<string, GivenFile>} */
  byPath: new Map(),

  /** @param {string} path */
  find(path) {
    return this.byPath.get(plainPath(path));
  },

  /** A file that is yet to be fetched counts as empty. @param {string} path */
  sizeOf(path) {
    const file = this.find(path);
    if (file === undefined) {
      return undefined;
    }
    return file.blob?.size ?? 0;
  },

  /** @param {string} folder */
  pathsUnder(folder) {
    const start = `${plainPath(folder)}/`;
    const paths = [...this.byPath.keys()];
    return paths.filter((path) => path.startsWith(start));
  },
};

/** A lesson may name its files as `./a`, `../b` or `logs/`. @param {string} path */
function plainPath(path) {
  const parts = [];
  for (const part of path.split("/")) {
    if (part === "..") {
      parts.pop();
    } else if (part !== "." && part !== "") {
      parts.push(part);
    }
  }
  return parts.join("/");
}
