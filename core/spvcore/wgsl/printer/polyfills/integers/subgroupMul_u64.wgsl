// Each active invocation in turn broadcasts its factor.
@diagnostic(off, subgroup_uniformity)
fn subgroupMul_u64(a: vec2u) -> vec2u {
    let rank = subgroupExclusiveAdd(1u);
    let count = subgroupAdd(1u);
    var product = vec2u(1u, 0u);
    for (var turn = 0u; turn < count; turn++) {
        product = mul_u64(product, subgroupOr(select(vec2u(), a, rank == turn)));
    }
    return product;
}
