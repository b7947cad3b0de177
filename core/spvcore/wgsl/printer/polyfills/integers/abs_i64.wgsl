fn abs_i64(a: vec2u) -> vec2u {
    return select(a, negate_i64(a), i32(a.y) < 0);
}
