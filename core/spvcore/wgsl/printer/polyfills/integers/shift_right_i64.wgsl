fn shift_right_i64(a: vec2u, count: u32) -> vec2u {
    let fill = vec2u(u32(i32(a.y) >> 31u));
    return shift_right_u64(a ^ fill, count) ^ fill;
}
