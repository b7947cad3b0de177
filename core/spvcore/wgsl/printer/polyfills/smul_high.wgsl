// Read as unsigned, a negative factor is 2^32 too large, which adds the other factor to the upper half.
fn smul_high_T(a: T, b: T) -> T {
    return T(umul_high_T(a, b)) - ((a >> U(31)) & b) - ((b >> U(31)) & a);
}
