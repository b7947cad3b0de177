fn i64_from_i32(a: i32) -> vec2u {
    return vec2u(vec2i(a, a >> 31u));
}
