struct Pixel_atomic {
    depths: array<f32, 4>,
    motion: vec2f,
    owner: atomic<u32>,
}

struct Pixels_atomic {
    pixels: array<Pixel_atomic>,
}

@group(0) @binding(0) var<storage, read_write> pixels: Pixels_atomic;

var<private> is_helper_invocation: bool;

@fragment
fn main(
    @builtin(sample_index) gl_SampleID: u32,
    @builtin(front_facing) gl_FrontFacing: bool,
    @builtin(position) gl_FragCoord: vec4f,
    @builtin(sample_mask) sample_mask: u32,
) -> @location(0) vec4f {
    let gl_SampleMaskIn = array<i32, 1>(i32(sample_mask & (1u << gl_SampleID)));
    is_helper_invocation = (sample_mask & (1u << gl_SampleID)) == 0u;
    if !gl_FrontFacing {
        discard;
        is_helper_invocation = true;
    }
    let column = i32(gl_FragCoord.x);
    pixels.pixels[column].depths[i32(gl_SampleID)] = gl_FragCoord.z;
    pixels.pixels[column].motion.x = pixels.pixels[column].motion.y;
    var old: u32;
    loop {
        let exchange = atomicCompareExchangeWeak(&pixels.pixels[column].owner, 0u, 1u);
        old = exchange.old_value;
        if exchange.exchanged || old != 0u || is_helper_invocation {
            break;
        }
    }
    return vec4f(f32(old), f32(gl_SampleMaskIn[0]), 0.0, 1.0);
}
