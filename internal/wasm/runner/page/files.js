// The parts of Node.js that Go's syscall package calls, answered by the runner's files.go.

/** @typedef {(error: Error | null, result?: unknown) => void} Callback */

/** Linux's flags for open; the runner maps them to its own. */
const constants = {
  O_WRONLY: 0o1, O_RDWR: 0o2, O_CREAT: 0o100, O_EXCL: 0o200, O_TRUNC: 0o1000, O_APPEND: 0o2000, O_DIRECTORY: 0o200000,
};

/** The operations whose arguments and results are plain data, with their arguments' names. */
const plain = {
  open: ["path", "flags", "mode"], close: ["fd"], fsync: ["fd"], readdir: ["path"], readlink: ["path"],
  mkdir: ["path", "mode"], unlink: ["path"], rmdir: ["path"], rename: ["path", "to"],
  chmod: ["path", "mode"], fchmod: ["fd", "mode"], truncate: ["path", "length"], ftruncate: ["fd", "length"],
};

/**
 * @param {object} call
 * @param {Uint8Array} [bytes]
 */
async function send(call, bytes) {
  const body = /** @type {BodyInit | undefined} */ (bytes);
  const reply = await fetch(`fs?call=${encodeURIComponent(JSON.stringify(call))}`, { method: "POST", body });
  const code = reply.headers.get("Errno");
  if (code) {
    throw Object.assign(new Error(code), { code });
  }
  return reply;
}

/**
 * @param {object} call
 * @param {Uint8Array} [bytes]
 */
async function ask(call, bytes) {
  return (await send(call, bytes)).json();
}

/**
 * Go panics on an error without a code that it knows, so a failed fetch gets one.
 * @param {Promise<unknown>} result
 * @param {Callback} callback
 */
function answer(result, callback) {
  result.then(
    (value) => callback(null, value),
    (error) => callback(typeof error.code === "string" ? error : Object.assign(new Error(error), { code: "EIO" })),
  );
}

/** @param {{mode: number, size: number, mtimeMs: number}} stat */
function stats({ mode, size, mtimeMs }) {
  return {
    mode, size, mtimeMs, atimeMs: mtimeMs, ctimeMs: mtimeMs,
    dev: 0, ino: 0, nlink: 1, uid: 0, gid: 0, rdev: 0, blksize: 4096, blocks: Math.ceil(size / 512),
    isDirectory: () => (mode & 0o170000) === 0o040000,
  };
}

/** What a standard stream looks like: a pipe. */
const pipeStats = stats({ mode: 0o010600, size: 0, mtimeMs: 0 });

/**
 * @param {(path: string) => string} resolve
 * @param {(fd: number, bytes: Uint8Array) => void} print
 */
function fileSystem(resolve, print) {
  /** @type {Record<string, unknown>} */
  const fs = {
    constants,
    /** @type {(fd: number, bytes: Uint8Array) => number} */
    writeSync(fd, bytes) {
      print(fd, bytes);
      return bytes.length;
    },
    /** @type {(fd: number, bytes: Uint8Array, offset: number, length: number, position: number | null, callback: Callback) => void} */
    write(fd, bytes, offset, length, position, callback) {
      const part = bytes.subarray(offset, offset + length);
      if (fd === 1 || fd === 2) {
        // Answering at once lets a program print from inside a JavaScript callback.
        print(fd, part);
        callback(null, length);
      } else {
        answer(ask({ op: "write", fd, position }, part), callback);
      }
    },
    /** @type {(fd: number, bytes: Uint8Array, offset: number, length: number, position: number | null, callback: Callback) => void} */
    read(fd, bytes, offset, length, position, callback) {
      answer(send({ op: "read", fd, length, position }).then(async (reply) => {
        const data = new Uint8Array(await reply.arrayBuffer());
        bytes.set(data, offset);
        return data.length;
      }), callback);
    },
    /** @type {(path: string, callback: Callback) => void} */
    stat: (path, callback) => answer(ask({ op: "stat", path: resolve(path) }).then(stats), callback),
    /** @type {(path: string, callback: Callback) => void} */
    lstat: (path, callback) => answer(ask({ op: "lstat", path: resolve(path) }).then(stats), callback),
    /** @type {(fd: number, callback: Callback) => void} */
    fstat: (fd, callback) => fd <= 2 ? callback(null, pipeStats) : answer(ask({ op: "fstat", fd }).then(stats), callback),
    /** @type {(path: string, accessed: number, modified: number, callback: Callback) => void} */
    utimes: (path, accessed, modified, callback) =>
      answer(ask({ op: "utimes", path: resolve(path), times: [accessed, modified] }), callback),
  };
  for (const [op, names] of Object.entries(plain)) {
    fs[op] = (/** @type {any[]} */ ...args) => {
      const fields = names.map((name, i) => [name, name === "path" || name === "to" ? resolve(args[i]) : args[i]]);
      answer(ask({ op, ...Object.fromEntries(fields) }), args[names.length]);
    };
  }
  return fs;
}

/**
 * Returns what to add to the `fs`, `process` and `path` globals.
 * @param {string} cwd the working directory
 * @param {(fd: number, bytes: Uint8Array) => void} print takes what goes to standard output and error
 */
export function nodeGlobals(cwd, print) {
  /** @param {string} path */
  function resolve(path) {
    const parts = [];
    for (const part of (path.startsWith("/") ? path : `${cwd}/${path}`).split("/")) {
      if (part === "..") {
        parts.pop();
      } else if (part !== "" && part !== ".") {
        parts.push(part);
      }
    }
    return `/${parts.join("/")}`;
  }
  const process = {
    pid: 1, // Go names its coverage files by this, and overlooks those with the default of -1.
    cwd: () => cwd,
    chdir(/** @type {string} */ path) {
      cwd = resolve(path);
    },
  };
  return { fs: fileSystem(resolve, print), process, path: { resolve } };
}
