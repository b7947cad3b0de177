// `discard` doesn't stop an invocation, so its callers look at this before they go on to loop.
var<private> was_killed: bool;
