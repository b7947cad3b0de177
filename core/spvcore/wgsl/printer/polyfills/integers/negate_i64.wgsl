fn negate_i64(a: vec2u) -> vec2u {
    return sub_u64(vec2u(), a);
}
