// WGSL only gathers from integers. At a texel's far corner, the last of the four is that texel, wrapped by the sampler.
fn nearest_texel_T(t: texture_2d<S>, s: sampler, position: vec2f, offset: vec2i) -> vec4<S> {
    let size = vec2f(textureDimensions(t));
    let corner = (floor(position * size) + vec2f(offset) + 1) / size;
    return vec4(
        textureGather(0, t, s, corner).w,
        textureGather(1, t, s, corner).w,
        textureGather(2, t, s, corner).w,
        textureGather(3, t, s, corner).w,
    );
}
