// WGSL refracts only vectors.
fn refract_scalar_T(incident: T, normal: T, eta: T) -> T {
    return refract(vec2(incident, 0), vec2(normal, 0), eta).x;
}
