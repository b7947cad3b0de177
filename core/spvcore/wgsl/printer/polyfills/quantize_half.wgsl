// quantizeToF16 may keep subnormals, and is indeterminate on overflow. This rounds the bits to nearest even.
fn quantize_half_T(x: T) -> T {
    let bits = bitcast<U>(x);
    let magnitude = bits & U(0x7fffffff);
    var result = (magnitude + U(0xfff) + ((magnitude >> U(13)) & U(1))) & U(0xffffe000);
    result = select(result, U(0x7f800000), result > U(0x477fe000));
    result = select(result, U(0x7fc00000), magnitude > U(0x7f800000));
    result = select(result, U(), magnitude < U(0x38800000));
    return bitcast<T>(result | (bits ^ magnitude));
}
