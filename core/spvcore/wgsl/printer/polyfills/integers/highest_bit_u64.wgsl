fn highest_bit_u64(a: vec2u) -> i32 {
    return max(i32(firstLeadingBit(a.x)), i32(firstLeadingBit(a.y) | 32u));
}
