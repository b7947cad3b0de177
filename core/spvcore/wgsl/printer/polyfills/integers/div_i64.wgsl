fn div_i64(a: vec2u, b: vec2u) -> vec2u {
    let quotient = div_u64(abs_i64(a), abs_i64(b));
    return select(quotient, negate_i64(quotient), i32(a.y ^ b.y) < 0);
}
