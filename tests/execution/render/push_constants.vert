#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 coordinates;
layout(location = 0) out vec4 uv;
layout(push_constant) uniform Placement {
    vec2 shift;
    float zoom;
    layout(offset = 16) mat2 warp;
} placement;

void main() {
    uv = vec4(placement.warp * coordinates.xy, coordinates.zw);
    gl_Position = vec4(position.xy * (0.7 + 0.3 * placement.zoom) + 0.2 * placement.shift, position.zw);
}
