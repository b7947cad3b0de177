fn insert_bits_u64(a: vec2u, field: vec2u, offset: u32, count: u32) -> vec2u {
    let mask = shift_left_u64(extract_bits_u64(vec2u(0xffffffffu), 0u, count), offset);
    return (a & ~mask) | (shift_left_u64(field, offset) & mask);
}
