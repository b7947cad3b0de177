fn extract_bits_u64(a: vec2u, offset: u32, count: u32) -> vec2u {
    let field = shift_right_u64(shift_left_u64(a, 64u - offset - count), 64u - count);
    return select(field, vec2u(), count == 0u);
}
