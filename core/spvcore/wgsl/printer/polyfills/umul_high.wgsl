// The upper half of a 64-bit product, from 16-bit pieces whose sums can't overflow.
fn umul_high_T(x: T, y: T) -> U {
    let a = U(x);
    let b = U(y);
    let low = (a & U(0xffff)) * (b & U(0xffff));
    let middle = (a >> U(16)) * (b & U(0xffff)) + (low >> U(16));
    let other = (a & U(0xffff)) * (b >> U(16)) + (middle & U(0xffff));
    return (a >> U(16)) * (b >> U(16)) + (middle >> U(16)) + (other >> U(16));
}
