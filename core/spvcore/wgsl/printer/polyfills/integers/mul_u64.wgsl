fn mul_u64(a: vec2u, b: vec2u) -> vec2u {
    return vec2u(a.x * b.x, umul_high_T(a.x, b.x) + a.x * b.y + a.y * b.x);
}
