#version 450
layout(location = 0, index = 0) out vec4 color;
layout(location = 0, index = 1) out vec3 coverage;

void main() {
    color = vec4(gl_FragCoord.xy / 32.0, 0.5, 0.25);
    coverage = gl_FragCoord.zwz;
}
