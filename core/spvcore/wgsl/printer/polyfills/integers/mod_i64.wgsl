// The result has the sign of the divisor.
fn mod_i64(a: vec2u, b: vec2u) -> vec2u {
    let remainder = rem_i64(a, b);
    let has_wrong_sign = any(remainder != vec2u()) && i32(remainder.y ^ b.y) < 0;
    return select(remainder, add_u64(remainder, b), has_wrong_sign);
}
