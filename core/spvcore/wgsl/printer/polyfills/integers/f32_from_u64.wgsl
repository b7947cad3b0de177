// The top 32 bits are converted. Their lowest bit records whether any below were set, so only one rounding occurs.
fn f32_from_u64(a: vec2u) -> f32 {
    let count = 32u - countLeadingZeros(a.y);
    let is_inexact = extractBits(a.x, 0u, count) != 0u;
    return ldexp(f32(shift_right_u64(a, count).x | u32(is_inexact)), i32(count));
}
