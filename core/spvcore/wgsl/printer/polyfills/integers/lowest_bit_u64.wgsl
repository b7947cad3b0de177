// The position of a bit is -1 if there is none, and stays so when 32 is set in it.
fn lowest_bit_u64(a: vec2u) -> i32 {
    return i32(min(firstTrailingBit(a.x), firstTrailingBit(a.y) | 32u));
}
