// A ballot with a bit for each invocation whose id is less than `count`.
fn lanes_below(count: u32) -> vec4u {
    let bits = min(vec4u(count) - min(vec4u(count), vec4u(0, 32, 64, 96)), vec4u(32));
    return select((vec4u(1) << bits) - 1, vec4u(0xffffffff), bits == vec4u(32));
}
