fn unpack_2x16_T(word: T) -> vec2<T> {
    return vec2<T>(extractBits(word, 0u, 16u), word >> 16u);
}
