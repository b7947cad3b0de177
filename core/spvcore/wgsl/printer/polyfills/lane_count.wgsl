var<private> lane_count: u32;
