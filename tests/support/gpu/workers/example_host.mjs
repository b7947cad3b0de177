// Runs examples/web/host.mjs on Dawn, and prints its outputs as JSON. All data is 32-bit unsigned integers.
// The arguments are the path of the `webgpu` package, the shader's path without a suffix, and the job as JSON.
import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { requestDevice, runCompute } from "../../../../examples/web/host.mjs";

const [packagePath, stem, jobText] = process.argv.slice(2);
const dawn = await import(pathToFileURL(packagePath));
Object.assign(globalThis, dawn.globals);

// Exported to keep it from being collected, which would destroy the device.
export const gpu = dawn.create(["backend=vulkan"]);
const shaderInterface = JSON.parse(await readFile(`${stem}.json`, "utf8"));
const job = JSON.parse(jobText, (key, value) => (Array.isArray(value) ? Uint32Array.from(value) : value));
const device = await requestDevice(gpu, shaderInterface);
const outputs = await runCompute(device, await readFile(`${stem}.wgsl`, "utf8"), shaderInterface, job);
const encodeBuffer = (_, value) => (value instanceof ArrayBuffer ? [...new Uint32Array(value)] : value);
// Dawn keeps the event loop alive.
process.stdout.write(JSON.stringify(outputs, encodeBuffer), () => process.exit());
