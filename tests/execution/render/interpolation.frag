#version 450
layout(location = 0) in float perspective;
layout(location = 1) noperspective in float screenSpace;
layout(location = 2) flat in float provoking;
layout(location = 3) centroid in float centred;
layout(location = 4) flat in ivec2 tag;
layout(location = 5) flat in uint vertex;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 integers;

void main() {
    color = vec4(perspective, screenSpace, provoking, centred);
    integers = vec4(tag, vertex, 1.0);
}
