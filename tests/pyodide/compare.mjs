import assert from "node:assert";
import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/site", "site");
const inBrowser = JSON.parse(pyodide.runPython("import sys; sys.path.insert(0, '/site'); import fits; fits.run_fits()"));
for (const [learner, native] of Object.entries(JSON.parse(readFileSync("native.json")))) {
  native.forEach((value, i) => assert(Math.abs(inBrowser[learner][i] - value) < 1e-9, `${learner} differs`));
  console.log(`Pyodide ${pyodide.version} reproduces the ${learner} fit: ${inBrowser[learner]}`);
}
