// The result has the sign of the dividend.
fn rem_i64(a: vec2u, b: vec2u) -> vec2u {
    let remainder = rem_u64(abs_i64(a), abs_i64(b));
    return select(remainder, negate_i64(remainder), i32(a.y) < 0);
}
