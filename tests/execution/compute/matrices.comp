#version 450
// input: floats
layout(binding = 0, row_major) uniform In { mat4 big; mat3 middle; mat2 small; mat2x3 tall; mat3x2 wide; vec4 v; };
layout(binding = 1) buffer Out {
    mat4 inverse4; mat3 inverse3; mat2 inverse2; mat3 product; layout(row_major) mat3x2 outer;
    vec3 column; vec2 row; vec4 scalars; vec4 pieces;
};

void main() {
    inverse4 = inverse(big + mat4(16.0));
    inverse3 = inverse(middle + mat3(12.0));
    inverse2 = inverse(small + mat2(8.0));
    product = tall * wide;
    outer = outerProduct(v.xy, v.wzy);
    outer[int(v.x > 0.0)] += wide[2];
    column = tall * v.xy;
    row = v.xyz * tall;
    scalars = vec4(normalize(v.x), reflect(v.y, 1.0), refract(0.5, -1.0, 0.8 + v.z / 40.0), faceforward(v.x, v.y, v.w));
    int exponent;
    pieces.x = modf(v.x * 3.0, pieces.y);
    pieces.z = frexp(v.y, exponent);
    pieces.w = ldexp(mod(v.z, -1.5), exponent);
}
