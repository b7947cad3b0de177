// Runs a compute shader that spvls translated. All that it knows of the shader comes from the interface JSON.

/** Requests a device with exactly the features and limits that the shader needs. */
export async function requestDevice(gpu, shaderInterface) {
  const adapter = await gpu?.requestAdapter();
  if (!adapter) throw new Error("WebGPU is not available");
  const missing = shaderInterface.required_language_extensions.filter((name) => !gpu.wgslLanguageFeatures.has(name));
  if (missing.length) throw new Error(`The WGSL language extensions ${missing.join(", ")} are not available`);
  return adapter.requestDevice({
    requiredFeatures: shaderInterface.required_features,
    requiredLimits: shaderInterface.required_limits,
  });
}

/**
 * Dispatches the first compute entry point, and returns its writable buffers as `{buffer: {member: ArrayBuffer}}`.
 *
 * `inputs` is `{buffer: {member: TypedArray}}`, where a missing member is zero. `overrides` is `{name: value}`.
 */
export async function runCompute(device, code, shaderInterface, { inputs = {}, overrides = {}, workgroups = [1] }) {
  const entryPoint = shaderInterface.entry_points.find(({ stage }) => stage === "compute");
  if (!entryPoint) throw new Error("The shader has no compute entry point");
  const isUsed = ({ used_by: users }) => users.includes(entryPoint.name);
  if (shaderInterface.immediates.some(isUsed)) throw new Error("Translate the shader with --push-constant-binding");

  device.pushErrorScope("validation");
  const bindings = shaderInterface.bindings
    .filter(isUsed)
    .map((binding) => ({ ...binding, buffer: createBuffer(device, binding, inputs[binding.name] ?? {}) }));
  const groups = createBindGroups(device, bindings);
  const getConstant = ([name, value]) => [findByName(shaderInterface.overrides, name).id ?? name, value];
  const pipeline = device.createComputePipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: groups.map(({ layout }) => layout) }),
    compute: {
      module: device.createShaderModule({ code }),
      entryPoint: entryPoint.name,
      constants: Object.fromEntries(Object.entries(overrides).map(getConstant)),
    },
  });

  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  groups.forEach(({ bindGroup }, index) => pass.setBindGroup(index, bindGroup));
  pass.dispatchWorkgroups(...workgroups);
  pass.end();
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);

  const outputs = {};
  for (const binding of bindings.filter(({ layout }) => layout.buffer.type === "storage")) {
    outputs[binding.name] = await readMembers(device, binding);
  }
  return outputs;
}

function findByName(items, name) {
  const item = items.find((candidate) => candidate.name === name);
  if (!item) throw new Error(`${name} is not one of: ${items.map((candidate) => candidate.name).join(", ")}`);
  return item;
}

function createBuffer(device, { name, layout, members }, values) {
  if (!layout.buffer) throw new Error(`${name} is not a buffer, and this example binds only buffers`);
  const writes = Object.entries(values).map(([member, data]) => ({ offset: findByName(members, member).offset, data }));
  // The data of a runtime-sized array extends the buffer beyond its minimum size.
  const size = Math.max(layout.buffer.minBindingSize, ...writes.map(({ offset, data }) => offset + data.byteLength));
  const buffer = device.createBuffer({
    size: Math.ceil(size / 4) * 4,
    usage: GPUBufferUsage.COPY_SRC | GPUBufferUsage[layout.buffer.type === "uniform" ? "UNIFORM" : "STORAGE"],
    mappedAtCreation: true,
  });
  const bytes = new Uint8Array(buffer.getMappedRange());
  for (const { offset, data } of writes) bytes.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), offset);
  buffer.unmap();
  return buffer;
}

function createBindGroups(device, bindings) {
  const groupCount = Math.max(0, ...bindings.map(({ group }) => group + 1));
  return Array.from({ length: groupCount }, (_, index) => {
    const members = bindings.filter(({ group }) => group === index);
    const layout = device.createBindGroupLayout({
      entries: members.map(({ binding, layout }) => ({ binding, visibility: GPUShaderStage.COMPUTE, ...layout })),
    });
    const entries = members.map(({ binding, buffer }) => ({ binding, resource: { buffer } }));
    return { layout, bindGroup: device.createBindGroup({ layout, entries }) };
  });
}

async function readMembers(device, { buffer, members }) {
  const staging = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = staging.getMappedRange();
  const readMember = ({ name, offset, size, array_lengths: lengths }) => {
    const isRuntimeSized = lengths?.[0] === null;
    return [name, bytes.slice(offset, isRuntimeSized ? buffer.size : offset + size)];
  };
  const values = Object.fromEntries(members.map(readMember));
  staging.destroy();
  return values;
}
