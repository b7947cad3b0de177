fn nclamp_T(x: T, low: T, high: T) -> T {
    return nmin_T(nmax_T(x, low), high);
}
