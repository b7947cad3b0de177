#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(constant_id = 0) const int BANDS = 8;
layout(constant_id = 1) const float GAIN = 1.0;
layout(constant_id = 2) const bool INVERT = false;
layout(constant_id = 9) const int LEFT_ALONE = 5;
const int STEPS = BANDS * 2 + LEFT_ALONE;

void main() {
    color = floor(uv * float(STEPS)) * GAIN;
    if (INVERT) {
        color = 1.0 - color;
    }
}
