#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 coordinates;
layout(location = 3) in ivec4 tags;
layout(location = 0) out float perspective;
layout(location = 1) noperspective out float screenSpace;
layout(location = 2) flat out float provoking;
layout(location = 3) centroid out float centred;
// Flat only in the fragment shader, whose decoration takes effect in Vulkan.
layout(location = 4) out ivec2 tag;
layout(location = 5) out uint vertex;

void main() {
    perspective = screenSpace = provoking = centred = coordinates.x * 10.0;
    tag = tags.zy;
    vertex = uint(gl_VertexIndex);
    gl_Position = position;
}
