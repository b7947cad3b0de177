fn rem_u64(a: vec2u, b: vec2u) -> vec2u {
    return div_rem_u64(a, b).zw;
}
