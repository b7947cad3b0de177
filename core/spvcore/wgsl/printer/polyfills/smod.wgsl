// OpSMod takes the sign of the divisor, and `%` that of the dividend.
fn smod_T(a: T, b: T) -> T {
    let r = a % b;
    return select(r, r + b, (r != T()) & ((r ^ b) < T()));
}
