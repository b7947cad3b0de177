struct Stride16_f32 {
    @size(16) value: f32,
}

struct Stride16_vec2f {
    @size(16) value: vec2f,
}

struct main_out {
    @builtin(position) gl_Position: vec4f,
    @location(0) shades_0: f32,
    @location(1) shades_1: f32,
}

struct Scene {
    view: mat4x4f,
    twist: array<Stride16_vec2f, 2>,
    weights: array<Stride16_f32, 2>,
}

struct Offsets {
    @size(16) padding: u32,
    offsets: array<vec2f>,
}

@group(0) @binding(0) var<uniform> scene: Scene;
// offsets is read-only, as a storage buffer must be in a vertex shader
@group(0) @binding(1) var<storage> offsets: Offsets;

@vertex
fn main(
    @location(0) placement_0: vec4f,
    @location(1) placement_1: vec4f,
    @builtin(vertex_index) gl_VertexIndex: u32,
) -> main_out {
    let placement = mat2x4f(placement_0, placement_1);
    let gl_Position = placement * (
        mat2x2f(scene.twist[0].value, scene.twist[1].value)
            * offsets.offsets[i32(gl_VertexIndex)]
    ) * scene.view;
    let x_59 = array<f32, 2>(scene.weights[0].value, scene.weights[1].value);
    var shades: array<f32, 2>;
    shades[0] = x_59[0];
    shades[1] = x_59[1];
    return main_out(gl_Position, shades[0], shades[1]);
}
