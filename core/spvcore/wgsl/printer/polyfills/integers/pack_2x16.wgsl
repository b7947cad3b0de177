fn pack_2x16_T(v: T) -> u32 {
    return u32(insertBits(v.x, v.y, 16u, 16u));
}
