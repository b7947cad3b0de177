fn less_i64(a: vec2u, b: vec2u) -> bool {
    return i32(a.y) < i32(b.y) || (a.y == b.y && a.x < b.x);
}
