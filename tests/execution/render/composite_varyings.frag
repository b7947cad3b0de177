#version 450
struct Light { vec3 direction; float power; };
layout(location = 0) in mat3 frame;
layout(location = 3) in vec2 taps[2];
layout(location = 5) in Light light;
layout(location = 7) in Surface {
    vec3 paint;
    flat float gloss;
} surface;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 extras;

void main() {
    color = vec4(frame * light.direction + surface.paint, light.power);
    extras = vec4(taps[int(gl_FragCoord.x) & 1], taps[1].x, surface.gloss);
}
