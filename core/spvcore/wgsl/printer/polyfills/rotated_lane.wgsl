// `size` is a power of two.
fn rotated_lane(delta: u32, size: u32) -> u32 {
    return ((subgroup_lane_id + delta) & (size - 1)) | (subgroup_lane_id & ~(size - 1));
}
