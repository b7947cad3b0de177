fn unpack_4x8_T(word: T) -> vec4<T> {
    return extractBits(vec4<T>(word) >> vec4u(0u, 8u, 16u, 24u), 0u, 8u);
}
