// No constant expression may be infinite or a NaN.
fn from_bits_T(bits: T) -> F {
    return bitcast<F>(bits);
}
