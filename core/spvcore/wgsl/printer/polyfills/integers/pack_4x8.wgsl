// The built-in pack4xU8 and its relatives need a language extension.
fn pack_4x8_T(v: T) -> u32 {
    let bytes = (U(v) & U(0xffu)) << U(0u, 8u, 16u, 24u);
    return bytes.x | bytes.y | bytes.z | bytes.w;
}
