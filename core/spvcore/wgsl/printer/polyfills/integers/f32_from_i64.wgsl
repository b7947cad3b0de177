fn f32_from_i64(a: vec2u) -> f32 {
    let magnitude = f32_from_u64(abs_i64(a));
    return select(magnitude, -magnitude, i32(a.y) < 0);
}
