#version 460
#extension GL_EXT_demote_to_helper_invocation : require
struct Pixel { vec4 depths; vec2 motion; uint owner; };
layout(binding = 0) buffer Pixels { Pixel pixels[]; };
layout(location = 0) out vec4 color;

void main() {
    if (!gl_FrontFacing) demote;
    int column = int(gl_FragCoord.x);
    pixels[column].depths[gl_SampleID] = gl_FragCoord.z;
    pixels[column].motion.x = pixels[column].motion.y;
    color = vec4(atomicCompSwap(pixels[column].owner, 0u, 1u), gl_SampleMaskIn[0], 0, 1);
}
