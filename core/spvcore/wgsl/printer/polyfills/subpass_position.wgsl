// A subpass input is read at the fragment's own pixel. The entry point sets this.
var<private> subpass_position: vec4f;
