// As nearest_texel, in one layer of an array.
fn nearest_layer_texel_T(t: texture_2d_array<S>, s: sampler, position: vec2f, layer: i32, offset: vec2i) -> vec4<S> {
    let size = vec2f(textureDimensions(t));
    let corner = (floor(position * size) + vec2f(offset) + 1) / size;
    return vec4(
        textureGather(0, t, s, corner, layer).w,
        textureGather(1, t, s, corner, layer).w,
        textureGather(2, t, s, corner, layer).w,
        textureGather(3, t, s, corner, layer).w,
    );
}
