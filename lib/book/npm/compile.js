// Replace each Python source in a zip file with bytecode. Only Pyodide's own Python can write it.
import { loadPyodide } from "pyodide";

const [path] = Deno.args;
const pyodide = await loadPyodide();
pyodide.FS.writeFile("sources.zip", Deno.readFileSync(path));
pyodide.runPython(`
import importlib.util, marshal, warnings, zipfile

warnings.simplefilter("ignore", SyntaxWarning)
header = importlib.util.MAGIC_NUMBER + bytes(12)
with zipfile.ZipFile("sources.zip") as old, zipfile.ZipFile("compiled.zip", "w") as new:
    for name in old.namelist():
        data = old.read(name)
        if name.endswith(".py"):
            # Docstrings are a third of SymPy's size. Pyodide and the checker keep their asserts.
            level = 2 if name.startswith("sympy/") else 0
            name, data = name + "c", header + marshal.dumps(compile(data, name, "exec", optimize=level))
        new.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
`);
Deno.writeFileSync(path, pyodide.FS.readFile("compiled.zip"));
