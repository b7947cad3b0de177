#version 450
// Declared out of order. Alpha is not blended, so it shows if the two are swapped.
layout(location = 0, index = 1) out vec4 coverage;
layout(location = 0, index = 0) out vec4 color;

void main() {
    color = vec4(gl_FragCoord.xy / 32.0, 0.5, 0.25);
    coverage = vec4(gl_FragCoord.zwz, 0.75);
}
