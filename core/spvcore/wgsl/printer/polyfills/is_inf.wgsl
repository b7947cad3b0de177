fn is_inf_T(x: T) -> B {
    return (bitcast<U>(F(x)) & U(0x7fffffff)) == U(0x7f800000);
}
