// Reading a negative factor as unsigned adds the other factor to the upper half.
fn mul_high_i64(a: vec2u, b: vec2u) -> vec2u {
    let excess = add_u64(select(vec2u(), b, i32(a.y) < 0), select(vec2u(), a, i32(b.y) < 0));
    return sub_u64(mul_high_u64(a, b), excess);
}
