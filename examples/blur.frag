#version 450

layout(binding = 0) uniform sampler2D scene;
layout(push_constant) uniform Blur {
    vec2 direction;
    int radius;
} blur;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

float weight(int tap) {
    return exp(-float(tap * tap) / float(blur.radius));
}

void main() {
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int tap = -blur.radius; tap <= blur.radius; tap++) {
        sum += weight(tap) * texture(scene, uv + float(tap) * blur.direction);
        total += weight(tap);
    }
    colour = sum / total;
}
