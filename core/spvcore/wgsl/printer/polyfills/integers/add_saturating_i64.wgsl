fn add_saturating_i64(a: vec2u, b: vec2u) -> vec2u {
    let sum = add_u64(a, b);
    let limit = vec2u(0xffffffffu, 0x7fffffffu) ^ vec2u(u32(i32(a.y) >> 31u));
    return select(sum, limit, i32((sum.y ^ a.y) & (sum.y ^ b.y)) < 0);
}
