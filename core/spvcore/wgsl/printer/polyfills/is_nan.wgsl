// A compiler may assume that there are no NaNs, and fold `x != x`. It can't fold a test of the bits.
fn is_nan_T(x: T) -> B {
    return (bitcast<U>(F(x)) & U(0x7fffffff)) > U(0x7f800000);
}
