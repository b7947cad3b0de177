// The level of detail for two gradients. The floor keeps log2 finite, and is far below any bias.
fn level_1d(width: u32, dx: f32, dy: f32) -> f32 {
    return log2(max(max(abs(dx), abs(dy)) * f32(width), 1e-30));
}
