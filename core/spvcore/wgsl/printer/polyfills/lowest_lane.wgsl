fn lowest_lane(ballot: vec4u) -> u32 {
    let lanes = firstTrailingBit(ballot) | vec4u(0, 32, 64, 96);
    return min(min(lanes.x, lanes.y), min(lanes.z, lanes.w));
}
