// Creates a device and a pipeline from interface JSON alone, as docs/pipelines.md describes.
import { dawn, instance } from "./dawn_device.mjs";

const { GPUShaderStage } = dawn.globals;
// The null backend validates without compiling, and has every feature, but no limit above its default.
const nullInstance = dawn.create(["backend=null"]);
const TARGET_FORMATS = { f: "r8unorm", h: "r8unorm", i: "r8sint", u: "r8uint" };

const isUsedBy = (entryPoint) => (item) => item.used_by.includes(entryPoint.name);
const selectLocations = (variables) => variables.filter((variable) => "location" in variable);

function createLayout(device, stages) {
  const groups = [];
  let immediateSize = 0;
  for (const { reflection, entryPoint } of stages) {
    for (const { group, binding, layout } of reflection.bindings.filter(isUsedBy(entryPoint))) {
      const entry = ((groups[group] ??= {})[binding] ??= { binding, visibility: 0, ...layout });
      if (layout.buffer?.minBindingSize > entry.buffer?.minBindingSize) entry.buffer = layout.buffer;
      entry.visibility |= GPUShaderStage[entryPoint.stage.toUpperCase()];
    }
    for (const { size } of reflection.immediates.filter(isUsedBy(entryPoint))) {
      immediateSize = Math.max(immediateSize, size);
    }
  }
  const createGroupLayout = (entries = {}) => device.createBindGroupLayout({ entries: Object.values(entries) });
  return device.createPipelineLayout({ bindGroupLayouts: Array.from(groups, createGroupLayout), immediateSize });
}

function describeStage(device, { code, entryPoint }) {
  const stage = { module: device.createShaderModule({ code }), entryPoint: entryPoint.name };
  if (entryPoint.stage === "vertex") {
    const inputs = selectLocations(entryPoint.inputs);
    const attributes = inputs.map(({ location, format }) => ({ shaderLocation: location, format, offset: 0 }));
    stage.buffers = [{ arrayStride: 16, attributes }];
  } else if (entryPoint.stage === "fragment") {
    const targets = [];
    for (const { location, type } of selectLocations(entryPoint.outputs)) {
      targets[location] = { format: TARGET_FORMATS[type.replace(/vec\d/, "")[0]] };
    }
    stage.targets = Array.from(targets, (target) => target ?? null);
  }
  return [entryPoint.stage, stage];
}

// `modules` together have one compute entry point, or a vertex one and at most one fragment one.
export async function getPipelineError({ modules }) {
  const requiredLimits = {};
  for (const [name, value] of modules.flatMap(({ reflection }) => Object.entries(reflection.required_limits))) {
    requiredLimits[name] = Math.max(requiredLimits[name] ?? 0, value);
  }
  const requiredFeatures = modules.flatMap(({ reflection }) => reflection.required_features);
  const adapter = await (Object.keys(requiredLimits).length ? instance : nullInstance).requestAdapter();
  const device = await adapter.requestDevice({ requiredFeatures, requiredLimits });
  device.pushErrorScope("validation");
  const stages = modules.flatMap((module) => module.reflection.entry_points.map((entryPoint) => ({ ...module, entryPoint })));
  const descriptor = Object.fromEntries(stages.map((stage) => describeStage(device, stage)));
  descriptor.layout = createLayout(device, stages);
  if (descriptor.compute) {
    device.createComputePipeline(descriptor);
  } else {
    const depthStencil = { format: "depth24plus", depthWriteEnabled: true, depthCompare: "less" };
    device.createRenderPipeline({ ...descriptor, depthStencil });
  }
  const error = await device.popErrorScope();
  device.destroy();
  return error?.message ?? null;
}
