fn i64_from_f32(a: f32) -> vec2u {
    let magnitude = u64_from_f32(abs(a));
    return select(magnitude, negate_i64(magnitude), a < 0.0);
}
