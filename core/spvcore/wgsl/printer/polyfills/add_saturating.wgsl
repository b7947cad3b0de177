// A sum has overflowed if it moved away from `a` in the direction opposite to `b`'s sign.
fn add_saturating_T(a: T, b: T) -> T {
    let largest = max(~T(), T(0x7fffffff));
    let sum = a + b;
    return select(select(sum, largest, sum < a), select(sum, ~largest, sum > a), b < T());
}
