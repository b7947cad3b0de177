#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;

float keptIfOutside(vec2 centre) {
    if (distance(gl_FragCoord.xy, centre) < 4.0) {
        discard;
    }
    return 0.5;
}

void main() {
    color = uv * keptIfOutside(vec2(12.0, 15.0));
    // Only the discard ends this loop for some fragments.
    int column = int(gl_FragCoord.x);
    while (column % 4 != 0) {
        if (column % 4 == 3) {
            discard;
        }
        column += column % 4 == 1 ? 2 : -2;
    }
    color.a = float(column);
}
