fn min_i64(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, less_i64(b, a));
}
