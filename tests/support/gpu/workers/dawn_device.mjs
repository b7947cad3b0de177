// Dawn's device, and a job's resources on it. The first argument is the path of the `webgpu` package.
import { pathToFileURL } from "node:url";

export const dawn = await import(pathToFileURL(process.argv[2]));
const { GPUBufferUsage, GPUMapMode, GPUShaderStage, GPUTextureUsage } = dawn.globals;

// Exported to keep it from being collected, which would destroy the device.
export const instance = dawn.create(["backend=vulkan"]);
const adapter = await instance.requestAdapter();
const limitNames = Object.keys(Object.getPrototypeOf(adapter.limits));
export const device = await adapter.requestDevice({
  requiredFeatures: [...adapter.features],
  requiredLimits: Object.fromEntries(limitNames.map((name) => [name, adapter.limits[name]])),
});

const FORMATS = {
  rgba8unorm: { texelBytes: 4, sampleType: "float" },
  rgba8uint: { texelBytes: 4, sampleType: "uint" },
  rgba8sint: { texelBytes: 4, sampleType: "sint" },
  depth16unorm: { texelBytes: 2, sampleType: "depth" },
  r32uint: { texelBytes: 4, sampleType: "uint" },
  r32sint: { texelBytes: 4, sampleType: "sint" },
  r32float: { texelBytes: 4, sampleType: "float" },
  depth32float: { texelBytes: 4 },
  rgba32float: { texelBytes: 16 },
};
const ROW_ALIGNMENT = 256;
const BUFFER_DECLARATION = /((?:@\w+\(\d+\)\s*)+)var<(uniform|storage)(?:,\s*(\w+))?>/g;

export function createBuffer(data) {
  const { UNIFORM, STORAGE, VERTEX, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const buffer = device.createBuffer({ size: data.length, usage: UNIFORM | STORAGE | VERTEX | COPY_SRC | COPY_DST });
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

export function createAttachment(format, size) {
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  return device.createTexture({ format, size: [size, size], usage });
}

// A WebGPU layout has to repeat the shader's address space and access mode, where a Vulkan one has no access mode.
function findDeclaredBufferType(code, group, binding) {
  for (const [, attributes, space, access] of code.matchAll(BUFFER_DECLARATION)) {
    if (attributes.includes(`@group(${group})`) && attributes.includes(`@binding(${binding})`)) {
      return space === "storage" && access !== "read_write" ? "read-only-storage" : space;
    }
  }
}

function bindBuffer({ data, kind, group, binding }, code) {
  const type = findDeclaredBufferType(code, group, binding) ?? kind;
  return { resource: { buffer: createBuffer(data) }, layout: { buffer: { type } } };
}

function bindTexture({ size, levels, view, format, storage }) {
  const { STORAGE_BINDING, TEXTURE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
  const texture = device.createTexture({
    format,
    size,
    dimension: view === "1d" || view === "3d" ? view : "2d",
    mipLevelCount: levels.length,
    usage: (storage ? STORAGE_BINDING : TEXTURE_BINDING) | COPY_SRC | COPY_DST,
  });
  const { texelBytes, sampleType } = FORMATS[format];
  levels.forEach((data, mipLevel) => {
    const [width, height, depth] = size.map((extent) => Math.max(extent >> mipLevel, 1));
    const rows = { bytesPerRow: width * texelBytes, rowsPerImage: height };
    device.queue.writeTexture({ texture, mipLevel }, data, rows, [width, height, view === "3d" ? depth : size[2]]);
  });
  // WebGPU has no cube storage textures, so the host binds the faces as layers.
  const viewDimension = storage && view.startsWith("cube") ? "2d-array" : view;
  const layout = storage
    ? { storageTexture: { access: storage, format, viewDimension } }
    : { texture: { sampleType, viewDimension } };
  return { texture, resource: texture.createView({ dimension: viewDimension }), layout };
}

function bindSampler({ state: { filter, address, compare, min_filter: minFilter } }) {
  const resource = device.createSampler({
    magFilter: filter,
    minFilter: minFilter ?? filter,
    mipmapFilter: filter,
    addressModeU: address,
    addressModeV: address,
    addressModeW: address,
    compare: compare ?? undefined,
  });
  const filteringType = [filter, minFilter].includes("linear") ? "filtering" : "non-filtering";
  return { resource, layout: { sampler: { type: compare ? "comparison" : filteringType } } };
}

// The layout has the job's bindings and no others, so one that the WGSL moved or added is an error.
export function createBindings(job, code) {
  const { VERTEX, FRAGMENT, COMPUTE } = GPUShaderStage;
  const bindAll = (resources, bind) => resources.map((description) => ({ ...description, ...bind(description, code) }));
  const buffers = bindAll(job.buffers, bindBuffer);
  const textures = bindAll(job.textures, bindTexture);
  const bindings = [...buffers, ...textures, ...bindAll(job.samplers, bindSampler)];

  const groupCount = Math.max(0, ...bindings.map(({ group }) => group + 1));
  const groups = Array.from({ length: groupCount }, (_, index) => {
    const members = bindings.filter(({ group }) => group === index);
    const layout = device.createBindGroupLayout({
      entries: members.map(({ binding, layout }) => ({
        binding,
        visibility: FRAGMENT | COMPUTE | (layout.buffer?.type === "storage" || layout.storageTexture ? 0 : VERTEX),
        ...layout,
      })),
    });
    const entries = members.map(({ binding, resource }) => ({ binding, resource }));
    return { layout, bindGroup: device.createBindGroup({ layout, entries }) };
  });

  return {
    buffers: buffers.map(({ resource }) => resource.buffer),
    storageTextures: textures.filter(({ storage }) => storage).map(({ texture }) => texture),
    layout: device.createPipelineLayout({
      bindGroupLayouts: groups.map(({ layout }) => layout),
      immediateSize: job.push_constants.length,
    }),
    applyTo(pass) {
      groups.forEach(({ bindGroup }, index) => pass.setBindGroup(index, bindGroup));
      if (job.push_constants.length) pass.setImmediates(0, job.push_constants);
    },
  };
}

export function submitCommands(record) {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

async function readStagingBuffer(size, copyInto) {
  const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  submitCommands((encoder) => copyInto(encoder, staging));
  await staging.mapAsync(GPUMapMode.READ);
  const data = Buffer.from(staging.getMappedRange().slice(0));
  staging.destroy();
  return data;
}

export function readBuffer(buffer) {
  return readStagingBuffer(buffer.size, (encoder, staging) => encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size));
}

export async function readTexture(texture) {
  const { width, height, depthOrArrayLayers: layers, format } = texture;
  const rowBytes = width * FORMATS[format].texelBytes;
  const bytesPerRow = Math.ceil(rowBytes / ROW_ALIGNMENT) * ROW_ALIGNMENT;
  const padded = await readStagingBuffer(bytesPerRow * height * layers, (encoder, buffer) =>
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow, rowsPerImage: height }, [width, height, layers]),
  );
  const getRow = (_, index) => padded.subarray(index * bytesPerRow, index * bytesPerRow + rowBytes);
  return Buffer.concat(Array.from({ length: height * layers }, getRow));
}
