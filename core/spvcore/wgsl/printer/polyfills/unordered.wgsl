fn unordered_T(a: T, b: T) -> B {
    return is_nan_T(a) | is_nan_T(b);
}
