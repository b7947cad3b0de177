// WGSL takes a shift count modulo 32, so the bits that cross between words move in two steps.
fn shift_left_u64(a: vec2u, count: u32) -> vec2u {
    let low = a.x << count;
    let high = (a.y << count) | ((a.x >> 1u) >> ~count);
    return select(vec2u(low, high), vec2u(0u, low), (count & 32u) != 0u);
}
