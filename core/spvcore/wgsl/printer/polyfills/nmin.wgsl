// WGSL doesn't say what `min` makes of a NaN. NMin gives the other operand.
fn nmin_T(a: T, b: T) -> T {
    return select(select(min(a, b), a, is_nan_T(b)), b, is_nan_T(a));
}
