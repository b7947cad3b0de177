#version 450
layout(location = 0, component = 2) in vec2 rest;
layout(location = 0) in float across;
layout(location = 0) out vec3 color;
layout(location = 0, component = 3) out float opacity;

void main() {
    color = vec3(rest, across);
    opacity = across * 0.5;
}
