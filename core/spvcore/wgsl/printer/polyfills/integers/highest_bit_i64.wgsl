fn highest_bit_i64(a: vec2u) -> i32 {
    return highest_bit_u64(select(a, ~a, i32(a.y) < 0));
}
