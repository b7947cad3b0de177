// Each row of the inverse is perpendicular to two of the columns.
fn inverse3_T(m: T) -> T {
    return transpose(T(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) * (1 / determinant(m));
}
