fn shift_right_u64(a: vec2u, count: u32) -> vec2u {
    let low = (a.x >> count) | ((a.y << 1u) << ~count);
    let high = a.y >> count;
    return select(vec2u(low, high), vec2u(high, 0u), (count & 32u) != 0u);
}
