fn nmax_T(a: T, b: T) -> T {
    return select(select(max(a, b), a, is_nan_T(b)), b, is_nan_T(a));
}
