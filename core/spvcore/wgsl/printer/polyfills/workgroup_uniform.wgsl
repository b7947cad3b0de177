// Every invocation already holds the same value. Passing it through workgroupUniformLoad proves that to WGSL.
fn workgroup_uniform(bits: u32) -> u32 {
    atomicStore(&workgroup_uniform_slot, bits);
    return workgroupUniformLoad(&workgroup_uniform_slot);
}
