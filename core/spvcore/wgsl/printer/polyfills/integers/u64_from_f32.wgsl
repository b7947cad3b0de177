// Every step is exact: the low word has no more significant bits than the operand.
fn u64_from_f32(a: f32) -> vec2u {
    let high = trunc(a * 0x1p-32f);
    return vec2u(u32(a - high * 0x1p32f), u32(high));
}
