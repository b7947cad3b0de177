#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;

void main() {
    if ((int(gl_FragCoord.x) + int(gl_FragCoord.y)) % 3 == 0) {
        demote;
    }
    color = vec4(uv.xy, dFdx(uv.z * 50.0), dFdy(uv.w * 50.0));
}
