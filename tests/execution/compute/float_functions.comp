#version 450
// input: floats
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Source { vec4 source[]; };
layout(binding = 1) writeonly buffer Results { vec4 results[8][6]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    vec4 a = source[i], b = source[i + 8u], whole;
    ivec4 exponent;
    results[i][0] = mod(a, b);
    results[i][1] = modf(a, whole) + 10.0 * whole;
    results[i][2] = frexp(b, exponent) + vec4(exponent);
    results[i][3] = smoothstep(-2.0, 3.0, a) + mix(a, b, 0.25) + step(a, b);
    results[i][4] = vec4(reflect(a.xyz, normalize(b.xyz)), atan(a.w, b.w));
    results[i][5] = inverse(outerProduct(a, b) * 0.1 + mat4(9.0)) * a;
}
