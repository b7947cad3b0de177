// Unlike `!=`, this is false on a NaN.
fn ordered_not_equal_T(a: T, b: T) -> B {
    return (a < b) | (a > b);
}
