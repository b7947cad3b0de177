#version 450
layout(input_attachment_index = 0, set = 1, binding = 14) uniform subpassInput albedo;
layout(input_attachment_index = 1, set = 1, binding = 15) uniform usubpassInput materials;
layout(location = 0) out vec4 color;

float shine(usubpassInput source) {
    return float(subpassLoad(source).y) / 64.0;
}

void main() {
    color = subpassLoad(albedo) * shine(materials);
}
