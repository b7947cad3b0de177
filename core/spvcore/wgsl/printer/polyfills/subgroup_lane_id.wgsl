var<private> subgroup_lane_id: u32;
