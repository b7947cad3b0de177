// Hides a constant from the compiler, which would refuse to divide by it, overflow with it or index past an end.
fn at_runtime_T(x: T) -> T {
    return x;
}
