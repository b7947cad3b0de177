#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0, rgba8) readonly uniform image2D photo;
layout(binding = 1, rgba8) writeonly uniform image2D swapped;
layout(binding = 2, r32ui) uniform uimage2DArray counts;
layout(binding = 3, rgba8i) writeonly uniform iimage3D volume;
layout(binding = 4, r32f) writeonly uniform imageCubeArray faces;
layout(binding = 5, r32i) uniform iimage1D line;
layout(binding = 6, r32ui) coherent uniform uimage2D pair[2];

void bump(ivec3 at) { imageStore(counts, at, imageLoad(counts, at) * 3u + 1u); }

void main() {
    ivec2 at = ivec2(gl_LocalInvocationID.xy);
    int id = int(gl_LocalInvocationIndex);
    imageStore(swapped, at.yx, imageLoad(photo, at).bgra);

    uvec4 before = imageLoad(counts, ivec3(at, 1));
    bump(ivec3(at, 1));
    imageStore(counts, ivec3(at, 2), uvec4(before.x - imageLoad(counts, ivec3(at, 1)).x + before.w));

    imageStore(volume, ivec3(at, id % 2), ivec4(imageSize(volume) - id, imageSize(counts).z));
    imageStore(faces, ivec3(at, id % 12), vec4(imageSize(faces).z * 100 + id));
    imageStore(line, id, imageLoad(line, id) - imageSize(line));

    for (int round = 0; round < 2; round++) {
        imageStore(pair[round], at, imageLoad(pair[1 - round], 3 - at) + uint(id));
        memoryBarrierImage();
        barrier();
    }
}
