#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 precisions;

void main() {
    float curve = uv.x * uv.y * 100.0;
    color = vec4(dFdx(curve), dFdy(curve), fwidth(uv.zw * 100.0));
    precisions = vec4(dFdxFine(curve), dFdyFine(curve), dFdxCoarse(curve), fwidthCoarse(curve));
}
