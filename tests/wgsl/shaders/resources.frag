#version 450
layout(location = 0) in vec3 uv;
layout(location = 1) flat in int material;
layout(location = 0) out vec4 colour;
layout(location = 0, index = 1) out vec4 coverage;
layout(binding = 0) uniform sampler2D layers[2];
layout(binding = 1) uniform texture2D depths;
layout(binding = 2) uniform sampler edge;
layout(binding = 3, input_attachment_index = 0) uniform subpassInput behind;
layout(binding = 4, rgba8) writeonly uniform image2D history;
layout(push_constant) uniform Push { float weights[2]; };

vec4 tap(texture2D image, sampler filtering) { return textureLod(sampler2D(image, filtering), uv.xy, 0.0); }

void main() {
    colour = texture(layers[material], uv.xy) * weights[material] + subpassLoad(behind);
    coverage = tap(depths, edge) * texture(sampler2DShadow(depths, edge), uv);
    imageStore(history, ivec2(gl_FragCoord.xy), colour);
    gl_SampleMask[0] = gl_SampleMaskIn[0] & material;
}
