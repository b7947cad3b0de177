"""Variables and pointers: how each variable is declared in WGSL, and how the memory behind a pointer is accessed."""
