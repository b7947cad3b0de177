// OpFMod rounds the quotient down, and `%` rounds it toward zero.
fn fmod_T(a: T, b: T) -> T {
    return a - b * floor(a / b);
}
