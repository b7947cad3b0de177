var<workgroup> workgroup_uniform_slot: atomic<u32>;
