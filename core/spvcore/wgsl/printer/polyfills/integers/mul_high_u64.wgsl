// The upper half of a 128-bit product, from 32-bit pieces whose sums cannot overflow.
fn mul_high_u64(a: vec2u, b: vec2u) -> vec2u {
    let middle = add_u64(mul_u64(vec2u(a.y, 0u), vec2u(b.x, 0u)), vec2u(umul_high_T(a.x, b.x), 0u));
    let other = add_u64(mul_u64(vec2u(a.x, 0u), vec2u(b.y, 0u)), vec2u(middle.x, 0u));
    let carry = add_u64(vec2u(middle.y, 0u), vec2u(other.y, 0u));
    return add_u64(mul_u64(vec2u(a.y, 0u), vec2u(b.y, 0u)), carry);
}
