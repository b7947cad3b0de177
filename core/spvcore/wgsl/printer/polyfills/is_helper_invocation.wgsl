// Atomics return indeterminate values in a helper invocation, so a retry loop must end on this instead.
var<private> is_helper_invocation: bool;
