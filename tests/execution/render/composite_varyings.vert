#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 coordinates;
layout(location = 2) in vec3 paint;
layout(location = 4) in mat3 basis;

struct Light { vec3 direction; float power; };
layout(location = 0) out mat3 frame;
layout(location = 3) out vec2 taps[2];
layout(location = 5) out Light light;
layout(location = 7) out Surface {
    vec3 paint;
    flat float gloss;
} surface;

void main() {
    frame = basis + outerProduct(paint, coordinates.xyz);
    taps = vec2[](coordinates.xy, coordinates.zw);
    light = Light(paint.zxy, coordinates.w);
    surface.paint = paint;
    surface.gloss = coordinates.y;
    gl_Position = position;
}
