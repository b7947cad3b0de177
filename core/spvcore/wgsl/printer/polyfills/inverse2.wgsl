fn inverse2_T(m: T) -> T {
    return T(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1 / determinant(m));
}
