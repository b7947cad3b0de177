#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;

void main() {
    color = uv;
    gl_FragDepth = gl_FragCoord.z * 0.5;
    if (uv.x > 0.5) {
        gl_FragDepth += 0.3 * uv.y;
        return;
    }
    color.a = gl_FragDepth;
}
