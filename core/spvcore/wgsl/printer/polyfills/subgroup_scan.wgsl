// One reduction for each active invocation. All take every turn of the loop, so nothing rests on reconvergence.
@diagnostic(off, subgroup_uniformity)
fn subgroup_scanOP_T(value: T, identity: T, is_inclusive: bool) -> T {
    let rank = subgroupExclusiveAdd(1u);
    let count = subgroupAdd(1u);
    var result = identity;
    for (var turn = 0u; turn < count; turn++) {
        let total = subgroupOP(select(identity, value, rank < turn + u32(is_inclusive)));
        result = select(result, total, rank == turn);
    }
    return result;
}
