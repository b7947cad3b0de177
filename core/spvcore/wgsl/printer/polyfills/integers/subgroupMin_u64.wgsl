@diagnostic(off, subgroup_uniformity)
fn subgroupMin_u64(a: vec2u) -> vec2u {
    let high = subgroupMin(a.y);
    return vec2u(subgroupMin(select(0xffffffffu, a.x, a.y == high)), high);
}
