#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;

float stride() {
    float length = uv.x - 0.3;
    if (length < 0.02) discard;
    return length;
}

void main() {
    // An invocation that continued after its discard would never leave this loop.
    float each = stride();
    for (color = uv; color.g < 1.0; color.g += each) color.b *= 0.75;
}
