// The worker that compiles and runs WGSL with Dawn. Its messages are those of wire.py.
import { Socket } from "node:net";
import { createInterface } from "node:readline";
import {
  createAttachment,
  createBindings,
  createBuffer,
  device,
  readBuffer,
  readTexture,
  submitCommands,
} from "./dawn_device.mjs";
import { getPipelineError } from "./dawn_pipelines.mjs";

const ATTRIBUTE_BYTES = 16;

function createStage(code, entryPoint, job) {
  return {
    module: device.createShaderModule({ code }),
    entryPoint,
    // WebGPU rejects an id that the module lacks. Vulkan ignores it, and a draw's two modules share the job's constants.
    constants: Object.fromEntries(
      Object.entries(job.constants)
        .filter(([id]) => code.includes(`@id(${id})`))
        .map(([id, value]) => [id, Number(value)]),
    ),
  };
}

function getVertexLayout({ formats, step }) {
  const attributes = Object.entries(formats).map(([location, format], index) => ({
    shaderLocation: Number(location),
    format,
    offset: index * ATTRIBUTE_BYTES,
  }));
  return { attributes, arrayStride: attributes.length * ATTRIBUTE_BYTES, stepMode: step };
}

const actions = {
  pipeline: getPipelineError,

  async check({ code }) {
    device.pushErrorScope("validation");
    device.createShaderModule({ code });
    return (await device.popErrorScope())?.message ?? null;
  },

  dispatch({ code, job }) {
    const bindings = createBindings(job, code);
    const pipeline = device.createComputePipeline({
      layout: bindings.layout,
      compute: createStage(code, job.entry_point, job),
    });
    submitCommands((encoder) => {
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      bindings.applyTo(pass);
      pass.dispatchWorkgroups(...job.workgroups);
      pass.end();
    });
    return Promise.all([...bindings.buffers.map(readBuffer), ...bindings.storageTextures.map(readTexture)]);
  },

  draw({ vertex, fragment, job }) {
    const bindings = createBindings(job, vertex + fragment);
    const colors = Array.from({ length: job.color_target_count }, () => createAttachment("rgba32float", job.size));
    const depth = createAttachment("depth32float", job.size);
    const blend = job.dual_source ? { color: { srcFactor: "src1" }, alpha: {} } : undefined;
    const targets = colors.map(({ format }) => ({ format, blend }));
    const pipeline = device.createRenderPipeline({
      layout: bindings.layout,
      vertex: { ...createStage(vertex, job.vertex_entry_point, job), buffers: job.vertex_buffers.map(getVertexLayout) },
      fragment: { ...createStage(fragment, job.fragment_entry_point, job), targets },
      depthStencil: { format: depth.format, depthWriteEnabled: true, depthCompare: "less" },
    });
    submitCommands((encoder) => {
      const pass = encoder.beginRenderPass({
        colorAttachments: colors.map((color) => ({ view: color.createView(), loadOp: "clear", storeOp: "store" })),
        depthStencilAttachment: {
          view: depth.createView(),
          depthClearValue: 1,
          depthLoadOp: "clear",
          depthStoreOp: "store",
        },
      });
      pass.setPipeline(pipeline);
      bindings.applyTo(pass);
      job.vertex_buffers.forEach(({ data }, slot) => pass.setVertexBuffer(slot, createBuffer(data)));
      pass.draw(job.vertex_count, job.instance_count);
      pass.end();
    });
    return Promise.all([...colors, depth].map(readTexture));
  },
};

async function handleRequest(request) {
  device.pushErrorScope("validation");
  device.pushErrorScope("internal");
  const result = await actions[request.action](request);
  const [internal, validation] = [await device.popErrorScope(), await device.popErrorScope()];
  const error = internal ?? validation;
  return error ? { error: error.message } : { result };
}

const decodeBytes = (_, value) => (value?.base64 === undefined ? value : Buffer.from(value.base64, "base64"));

function encodeBytes(key, value) {
  return Buffer.isBuffer(this[key]) ? { base64: this[key].toString("base64") } : value;
}

const socket = new Socket({ fd: 0 });
for await (const line of createInterface({ input: socket })) {
  socket.write(JSON.stringify(await handleRequest(JSON.parse(line, decodeBytes)), encodeBytes) + "\n");
}
process.exit();
