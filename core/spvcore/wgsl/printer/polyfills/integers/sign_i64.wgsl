fn sign_i64(a: vec2u) -> vec2u {
    return select(vec2u(u32(any(a != vec2u())), 0u), vec2u(0xffffffffu), i32(a.y) < 0);
}
