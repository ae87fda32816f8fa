// Runs lib.practice.service in Pyodide. A message with no id says that it could not be loaded.
import { loadPyodide } from "./runtime/pyodide.mjs";

const inRuntime = (name) => new URL(`runtime/${name}`, import.meta.url).href;

async function download(name) {
  const response = await fetch(inRuntime(name));
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

async function load() {
  const [pyodide, libraries, lib] = await Promise.all([
    loadPyodide({ indexURL: inRuntime(""), stdLibURL: inRuntime("stdlib.zip"), stderr: warn }),
    download("libraries.zip"),
    download("checker.zip"),
  ]);
  pyodide.FS.writeFile("/libraries.zip", libraries);
  pyodide.unpackArchive(lib, "zip"); // the parser opens its grammar as a file
  return pyodide.runPython(`
import gc, sys
sys.path.append("/libraries.zip")
gc.disable()  # importing makes many objects and no garbage
from lib.practice.service import respond
gc.freeze()
gc.set_threshold(50_000)  # nor do proofs make much
gc.enable()
respond`);
}

// Pyodide only logs a failure to fetch its own files, and then waits for ever.
const { error, warn } = console;
const fail = (cause) => {
  error(cause);
  postMessage({});
};
console.error = console.warn = fail;
const loaded = load();
loaded.then(() => Object.assign(console, { error, warn }), fail);

onmessage = async ({ data: { id, request } }) => {
  try {
    const respond = await loaded;
    postMessage({ id, reply: JSON.parse(respond(JSON.stringify(request))) });
  } catch (error) {
    postMessage({ id, error: String(error) });
  }
};
