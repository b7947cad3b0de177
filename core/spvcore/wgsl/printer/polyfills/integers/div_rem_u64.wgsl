// The quotient in xy and the remainder in zw, by long division. It terminates for a zero divisor too.
fn div_rem_u64(a: vec2u, b: vec2u) -> vec4u {
    if (a.y | b.y) == 0u {
        return vec4u(a.x / b.x, 0u, a.x % b.x, 0u);
    }
    var quotient = vec2u();
    var remainder = a;
    for (var bit = highest_bit_u64(a) - highest_bit_u64(b); bit >= 0; bit--) {
        let multiple = shift_left_u64(b, u32(bit));
        let fits = !less_u64(remainder, multiple);
        remainder = select(remainder, sub_u64(remainder, multiple), fits);
        quotient = shift_left_u64(quotient, 1u) | vec2u(u32(fits), 0u);
    }
    return vec4u(quotient, remainder);
}
