enable dual_source_blending;
diagnostic(off, derivative_uniformity);

struct main_out {
    @builtin(sample_mask) gl_SampleMask: u32,
    @location(0) @blend_src(0) colour: vec4f,
    @location(0) @blend_src(1) coverage: vec4f,
}

var<private> uv: vec3f;
@group(0) @binding(0) var layers_at0: texture_2d<f32>;
// layers_at0_sampler is at group 0, binding 500: it is the sampler for the texture at binding 0
@group(0) @binding(500) var layers_at0_sampler: sampler;
// layers_at1 is at group 0, binding 16: it is element 1 of the array at binding 0
@group(0) @binding(16) var layers_at1: texture_2d<f32>;
// layers_at1_sampler is at group 0, binding 516: it is element 1 of the array at binding 0, and it is the sampler for the texture at binding 16
@group(0) @binding(516) var layers_at1_sampler: sampler;
// push is at group 0, binding 499: it holds the push constants, and immediate data cannot have their type
@group(0) @binding(499) var<uniform> push: array<vec4u, 1>;
// behind was a subpass input, and is a texture that is read at the fragment's position
@group(0) @binding(3) var behind: texture_2d<f32>;
@group(0) @binding(1) var depths: texture_depth_2d;
@group(0) @binding(2) var edge: sampler;
// edge_comparison is at group 0, binding 252: it does the comparisons of the sampler at binding 2
@group(0) @binding(252) var edge_comparison: sampler_comparison;
@group(0) @binding(4) var history: texture_storage_2d<rgba8unorm, write>;

var<private> subpass_position: vec4f;

fn tap_for_depth0(image: texture_depth_2d, filtering: sampler) -> vec4f {
    return vec4f(textureSampleLevel(image, filtering, uv.xy, 0), 0.0, 0.0, 1.0);
}

@fragment
fn main(
    @location(0) uv_in: vec3f,
    @location(1) @interpolate(flat) material: i32,
    @builtin(position) gl_FragCoord: vec4f,
    @builtin(sample_mask) sample_mask: u32,
) -> main_out {
    uv = uv_in;
    let gl_SampleMaskIn = array<i32, 1>(i32(sample_mask));
    subpass_position = gl_FragCoord;
    var chosen: vec4f;
    switch material {
        case 0 {
            chosen = textureSample(layers_at0, layers_at0_sampler, uv.xy);
        }
        default {
            chosen = textureSample(layers_at1, layers_at1_sampler, uv.xy);
        }
    }
    let colour = chosen * bitcast<f32>(push[u32(material) * 4u / 16u][u32(material) % 4u])
        + textureLoad(behind, vec2i(subpass_position.xy), 0);
    let x_69 = tap_for_depth0(depths, edge);
    let coverage = x_69 * textureSampleCompare(depths, edge_comparison, uv.xy, uv.z);
    textureStore(history, vec2i(gl_FragCoord.xy), colour);
    var gl_SampleMask: array<i32, 1>;
    gl_SampleMask[0] = gl_SampleMaskIn[0] & material;
    return main_out(u32(gl_SampleMask[0]), colour, coverage);
}
