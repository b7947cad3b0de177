var<private> colour: f32;

fn shade() {
    colour = 0.5;
}

@fragment
fn main() -> @location(0) f32 {
    shade();
    return colour;
}

@fragment
fn fallback() -> @location(0) f32 {
    shade();
    return colour;
}

// The entry point 'main' is named main_1, as WGSL cannot give it its own name
// main_1 has no position, which WGSL needs, so it gives zero
@vertex
fn main_1() -> @builtin(position) vec4f {
    return vec4f();
}
