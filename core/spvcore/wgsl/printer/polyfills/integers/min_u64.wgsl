fn min_u64(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, less_u64(b, a));
}
