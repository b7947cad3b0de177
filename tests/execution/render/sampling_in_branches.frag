#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(set = 1, binding = 0) uniform sampler2D albedo;

void main() {
    // Whole quads take each branch, so the derivatives are defined, but WGSL's uniformity analysis cannot prove it.
    int stripe = int(gl_FragCoord.x) / 4;
    color = vec4(0.0);
    if (stripe % 2 == 0) {
        color = texture(albedo, uv.xy * 2.0);
        return;
    }
    for (int i = 0; i < stripe; i++) {
        color += texture(albedo, uv.zw + 0.1 * float(i));
    }
}
