fn highest_lane(ballot: vec4u) -> u32 {
    let lanes = vec4i(firstLeadingBit(ballot) | vec4u(0, 32, 64, 96));
    return u32(max(max(lanes.x, lanes.y), max(lanes.z, lanes.w)));
}
