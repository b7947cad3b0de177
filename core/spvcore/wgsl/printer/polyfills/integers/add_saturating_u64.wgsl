fn add_saturating_u64(a: vec2u, b: vec2u) -> vec2u {
    return add_u64(min_u64(a, ~b), b);
}
