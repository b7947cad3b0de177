#version 450

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 colour;
layout(location = 1) out float depth;
layout(binding = 0) uniform Scene { vec4 lights[8]; int lightCount; float near; float far; } scene;

float getDiffuse(vec3 light) {
    vec3 direction = light - position;
    return max(dot(normalize(normal), normalize(direction)), 0.0) * inversesqrt(dot(direction, direction));
}

float linearizeDepth(float z) {
    return (z - scene.near) / (scene.far - scene.near);
}

void main() {
    float total = 0.0;
    for (int index = 0; index < scene.lightCount; index++) {
        if (scene.lights[index].w > 0.0) total += getDiffuse(scene.lights[index].xyz);
    }
    depth = linearizeDepth(position.z);
    colour = vec4(total);
}
