struct x_9_lives {
    loop_: f32,
    field1: f32,
    loop_1: f32,
}

var<private> plum_1: f32;
var<private> plum: f32;
var<private> x_14: x_9_lives;

fn blur(a_b_c: f32) -> f32 {
    let max_ = a_b_c * a_b_c;
    let hidden = max(max_, a_b_c);
    let plum_2 = plum;
    let größe = hidden + plum_2;
    let total = größe - a_b_c;
    return total;
}

@compute @workgroup_size(1)
fn transpose() {
    let x_41 = plum_1;
    let x_42 = blur(plum_1);
    x_14 = x_9_lives(x_42, x_41, x_42);
}
