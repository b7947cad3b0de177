// One reduction for each cluster. Its members are those whose rank among the active invocations is in a range.
@diagnostic(off, subgroup_uniformity)
fn subgroup_clusterOP_T(value: T, identity: T, size: u32) -> T {
    let lanes = subgroupBallot(true);
    let rank = subgroupExclusiveAdd(1u);
    let count = dot(countOneBits(lanes), vec4u(1));
    var result = value;
    var first = 0u;
    for (var end = size; first < count; end += size) {
        let next = dot(countOneBits(lanes & lanes_below(end)), vec4u(1));
        let is_member = (first <= rank) & (rank < next);
        result = select(result, subgroupOP(select(identity, value, is_member)), is_member);
        first = next;
    }
    return result;
}
