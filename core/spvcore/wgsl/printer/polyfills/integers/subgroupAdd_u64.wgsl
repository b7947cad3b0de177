// The low word is summed in 16-bit pieces, whose sums cannot overflow.
@diagnostic(off, subgroup_uniformity)
fn subgroupAdd_u64(a: vec2u) -> vec2u {
    let sums = subgroupAdd(vec3u(a.x & 0xffffu, a.x >> 16u, a.y));
    return add_u64(sums.xz, vec2u(sums.y << 16u, sums.y >> 16u));
}
