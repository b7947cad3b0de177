// Vulkan and WebGPU have the same standard locations for four samples.
fn position_at_sample(position: vec4f, sample_index: u32) -> vec4f {
    var locations = array(vec2f(0.375, 0.125), vec2f(0.875, 0.375), vec2f(0.125, 0.625), vec2f(0.625, 0.875));
    return vec4f(floor(position.xy) + locations[sample_index], position.zw);
}
