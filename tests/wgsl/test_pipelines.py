"""The interface JSON is enough to create a device and a pipeline, and asks for no more than Dawn needs."""

import random

import pytest

import spvcore
from tests.support.gpu import webgpu
from tests.wgsl.translation import TEXTURED_FRAGMENT_SHADER, compile_to_assembly, translate_glsl

VERTEX_SHADER = "layout(location = 0) out vec2 uv; void main() { uv = vec2(0); gl_Position = vec4(0); }"
RESULT_BUFFER = "layout(binding = 0) buffer Result { vec4 result; };\n"


def get_pipeline_error(translation):
    """A fragment shader gets `VERTEX_SHADER` as its other stage."""
    is_fragment = translation.interface["entry_points"][0]["stage"] == "fragment"
    return webgpu.get_pipeline_error(translation, *([translate_glsl(VERTEX_SHADER, "vert")] if is_fragment else []))


def replace_interface(translation, **values):
    return translation._replace(interface=translation.interface | values)


def get_layouts(translation):
    return {binding["name"]: binding["layout"] for binding in translation.interface["bindings"]}


def get_warnings(source, stage):
    """Return each warning under the webgpu target, with the text of its line."""
    text = compile_to_assembly(f"#version 460\n{source}", stage)
    diagnostics = spvcore.validate(text, spvcore.Options.from_flags(["--target-env", "webgpu"]))
    return [(diagnostic, text.splitlines()[diagnostic.range.start.line]) for diagnostic in diagnostics]


def repeat_line(template, count):
    return "\n".join(template.replace("#", str(index)) for index in range(count))


def generate_resource_shader(declaration, use, count):
    return f"{RESULT_BUFFER}{repeat_line(declaration, count)}\nvoid main() {{ {repeat_line(use, count)} }}"


def test_default_device_needs_no_features_limits_or_warnings():
    source = TEXTURED_FRAGMENT_SHADER.replace("layout(push_constant)", "layout(binding = 1)")
    translation = translate_glsl(source, "frag")
    assert {key: value for key, value in translation.interface.items() if key.startswith("required_")} == {
        "required_features": [],
        "required_limits": {},
        "required_language_extensions": [],
    }
    assert get_warnings(source, "frag") == []
    assert get_pipeline_error(translation) is None


# The stage, the source, the limits, and text on the line of the first warning.
LIMIT_CASES = {
    "bind groups": (
        "comp",
        "layout(set = 4, binding = 0) buffer B { int n; } last; void main() { last.n = 1; }",
        {"maxBindGroups": 5},
        "%last = OpVariable",
    ),
    "storage buffers": (
        "comp",
        generate_resource_shader("layout(set = 1, binding = #) buffer B# { vec4 v; } b#;", "result += b#.v;", 9),
        {"maxStorageBuffersPerShaderStage": 10},
        "%b7 = OpVariable",
    ),
    "split samplers": (
        "comp",
        generate_resource_shader(
            "layout(set = 1, binding = #) uniform sampler2D t#;", "result += textureLod(t#, vec2(0), 0);", 17
        ),
        {"maxSampledTexturesPerShaderStage": 17, "maxSamplersPerShaderStage": 17},
        "%t16 = OpVariable",
    ),
    "storage textures": (
        "comp",
        generate_resource_shader(
            "layout(set = 1, binding = #, r32f) uniform image2D i#;", "imageStore(i#, ivec2(0), result);", 5
        ),
        {"maxStorageTexturesPerShaderStage": 5},
        "%i4 = OpVariable",
    ),
    "invocations": (
        "comp",
        "layout(local_size_x = 32, local_size_y = 16) in; void main() {}",
        {"maxComputeInvocationsPerWorkgroup": 512},
        "%gl_WorkGroupSize =",
    ),
    "size from an override": (
        "comp",
        "layout(local_size_x = 512, local_size_x_id = 0) in; void main() {}",
        {"maxComputeInvocationsPerWorkgroup": 512, "maxComputeWorkgroupSizeX": 512},
        "OpSpecConstantComposite",
    ),
    "workgroup memory that the translation adds": (
        "comp",
        """layout(local_size_x = 64) in; layout(binding = 0) buffer B { uint count; }; shared uint tile[4096];
        void main() { for (uint i = 0; i < count; i++) { tile[gl_LocalInvocationIndex] += i; barrier(); } }""",
        {"maxComputeWorkgroupStorageSize": 16400},
        "%tile = OpVariable",
    ),
    "vertex attributes": (
        "vert",
        "layout(location = 16) in vec4 corner; void main() { gl_Position = corner; }",
        {"maxVertexAttributes": 17},
        "%corner = OpVariable",
    ),
    "vertex outputs": (
        "vert",
        "layout(location = 16) out float shade; void main() { shade = 1; }",
        {"maxInterStageShaderVariables": 17},
        "%shade = OpVariable",
    ),
    "clip distances": (
        "vert",
        "layout(location = 15) out float shade; void main() { shade = 1; gl_ClipDistance[4] = 1; }",
        {"maxInterStageShaderVariables": 18},
        "%shade = OpVariable",
    ),
}
CASES_BEYOND_DAWN = ("bind groups", "split samplers")
"""Dawn's adapters do not offer these limits."""


@pytest.mark.parametrize("case", LIMIT_CASES)
def test_required_limits_are_sufficient_minimal_and_warned_about(case):
    stage, source, limits, line_text = LIMIT_CASES[case]
    translation = translate_glsl(source, stage)
    assert translation.interface["required_limits"] == limits
    assert not [diagnostic for diagnostic in translation.diagnostics if diagnostic.severity == "warning"]
    warnings = [warning for warning in get_warnings(source, stage) if warning[0].code == "wgsl-required-limit"]
    assert len(warnings) == len(limits)
    assert line_text in warnings[0][1]
    for name, value in limits.items():
        assert any(f"{name} of {value}" in diagnostic.message for diagnostic, _ in warnings)
    if case in CASES_BEYOND_DAWN:
        assert get_pipeline_error(replace_interface(translation, required_limits={}))
        return
    assert get_pipeline_error(translation) is None
    for name, value in limits.items():
        assert get_pipeline_error(replace_interface(translation, required_limits=limits | {name: value - 1}))


def test_fragment_built_ins_count_as_inter_stage_variables():
    vertex = translate_glsl(f"{repeat_line('layout(location = #) out float v#;', 16)} void main() {{}}", "vert")
    inputs, additions = repeat_line("layout(location = #) in float v#;", 16), repeat_line("sum += v#;", 16)
    main = f"void main() {{ sum = float(gl_FrontFacing) + gl_FragCoord.x; {additions} }}"
    fragment = translate_glsl(f"{inputs} layout(location = 0) out float sum; {main}", "frag")
    assert fragment.interface["required_limits"] == {"maxInterStageShaderVariables": 17}
    assert webgpu.get_pipeline_error(vertex, fragment) is None
    assert webgpu.get_pipeline_error(vertex, replace_interface(fragment, required_limits={}))


def test_unused_resource_needs_no_limit_or_feature():
    translation = translate_glsl("layout(set = 7, binding = 0, r8) uniform image2D spare; void main() {}", "comp")
    assert (translation.interface["required_limits"], translation.interface["required_features"]) == ({}, [])
    assert get_pipeline_error(translation) is None


@pytest.mark.parametrize("seed", range(4))
def test_workgroup_storage_size_is_exactly_what_dawn_counts(seed):
    rng = random.Random(seed)
    types = rng.choices(["bool", "float", "vec3", "mat3", "Pair"], k=4)
    variables = "".join(f"shared {type} v{index}[{rng.randint(1, 50)}];" for index, type in enumerate(types))
    source = f"""struct Pair {{ vec3 a; vec2 b; }}; shared uint base[4096]; {variables}
        void main() {{ base[0] = 1; {repeat_line("v#[0] = v#[0];", len(types))} }}"""
    translation = translate_glsl(source, "comp")
    size = translation.interface["entry_points"][0]["workgroup_storage_size"]
    assert translation.interface["required_limits"] == {"maxComputeWorkgroupStorageSize": size}
    assert get_pipeline_error(translation) is None
    too_low = replace_interface(translation, required_limits={"maxComputeWorkgroupStorageSize": size - 1})
    assert get_pipeline_error(too_low)


def test_workgroup_storage_size_uses_defaults_of_overrides():
    source = """layout(constant_id = 0) const uint SIDE = 10; shared vec4 tile[SIDE * SIDE + (SIDE >> 1)];
        void main() { tile[gl_LocalInvocationIndex] = vec4(1); }"""
    assert translate_glsl(source, "comp").interface["entry_points"][0]["workgroup_storage_size"] == 105 * 16


def generate_image_shader(texel_format, value):
    image = f"layout(binding = 0, {texel_format}) uniform image2D image;"
    return f"{image} void main() {{ imageStore(image, ivec2(0), {value}); }}"


# The stage, the source, and text on the line of the warning.
FEATURE_CASES = {
    "shader-f16": (
        "comp",
        """#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
        layout(binding = 0) buffer B { float16_t h; }; void main() { h *= h; }""",
        "OpTypeFloat 16",
    ),
    "subgroups": (
        "comp",
        f"#extension GL_KHR_shader_subgroup_arithmetic : require\n{RESULT_BUFFER}"
        "void main() { result = subgroupAdd(vec4(1)); }",
        "OpGroupNonUniformFAdd",
    ),
    "clip-distances": ("vert", "void main() { gl_ClipDistance[0] = 1; }", "OpVariable"),
    "primitive-index": (
        "frag",
        "layout(location = 0) out int id; void main() { id = gl_PrimitiveID; }",
        "%gl_PrimitiveID = OpVariable",
    ),
    "dual-source-blending": (
        "frag",
        "layout(location = 0) out vec4 color; layout(location = 0, index = 1) out vec4 factor; void main() {}",
        "%factor = OpVariable",
    ),
    "texture-formats-tier1": ("comp", generate_image_shader("rg16f", "vec4(1)"), "%image = OpVariable"),
    "texture-formats-tier2": ("comp", generate_image_shader("r8", "imageLoad(image, ivec2(1))"), "%image = OpVariable"),
}


@pytest.mark.parametrize("feature", FEATURE_CASES)
def test_required_feature_is_sufficient_necessary_and_warned_about(feature):
    stage, source, line_text = FEATURE_CASES[feature]
    translation = translate_glsl(source, stage)
    assert translation.interface["required_features"] == [feature]
    ((diagnostic, line),) = [one for one in get_warnings(source, stage) if one[0].code == "wgsl-required-feature"]
    assert feature in diagnostic.message
    assert line_text in line
    assert get_pipeline_error(translation) is None
    assert get_pipeline_error(replace_interface(translation, required_features=[]))


def test_immediate_data_warning_names_flag_that_removes_it():
    ((diagnostic, line),) = get_warnings(TEXTURED_FRAGMENT_SHADER, "frag")
    assert (diagnostic.code, line.split()[0]) == ("wgsl-language-extension", "%push")
    assert "uniform buffer with --push-constant-binding" in diagnostic.message
    for flags, extensions in (([], ["immediate_address_space"]), (diagnostic.fix_hints[0].value.split(), [])):
        translation = translate_glsl(TEXTURED_FRAGMENT_SHADER, "frag", *flags)
        assert translation.interface["required_language_extensions"] == extensions
        assert get_pipeline_error(translation) is None


def test_texture_and_sampler_layouts_follow_uses_through_calls():
    source = f"""{RESULT_BUFFER}
        layout(binding = 1) uniform sampler smooth_sampler;
        layout(binding = 2) uniform sampler point_sampler;
        layout(binding = 3) uniform textureCubeArray sky;
        layout(binding = 4) uniform utexture2D ids;
        layout(binding = 5) uniform sampler3D volume;
        layout(binding = 6) uniform sampler2DMS samples;
        layout(binding = 7) uniform sampler2DArrayShadow shadows;
        layout(binding = 8, rgba8) readonly uniform image1D ramp;
        vec4 sample_sky(sampler s) {{ return textureLod(samplerCubeArray(sky, s), result, 0); }}
        uvec4 gather_ids(utexture2D t) {{ return textureGather(usampler2D(t, point_sampler), result.xy); }}
        void main() {{
            result = sample_sky(smooth_sampler) + gather_ids(ids) + texelFetch(volume, ivec3(0), 0)
                + texelFetch(samples, ivec2(0), 0) + textureGather(shadows, vec3(0), 0) + imageLoad(ramp, 0);
        }}"""
    translation = translate_glsl(source, "comp")
    layouts = {name: list(*map(dict.values, layout.values())) for name, layout in get_layouts(translation).items()}
    expected = {
        "smooth_sampler": ["filtering"],
        "point_sampler": ["non-filtering"],
        "sky": ["float", "cube-array", False],
        "ids": ["uint", "2d", False],
        "volume": ["unfilterable-float", "3d", False],
        "samples": ["unfilterable-float", "2d", True],
        "shadows": ["depth", "2d-array", False],
        "shadows_sampler": ["comparison"],
        "ramp": ["read-only", "rgba8unorm", "1d"],
    }
    assert {name: layouts[name] for name in expected} == expected
    assert get_pipeline_error(translation) is None


SCENE_SHADER = """
struct Light { vec3 direction; float range; };
layout(binding = 0) uniform Scene { float time; layout(row_major) mat2x3 frame; float weights[2][3]; Light sun; } scene;
layout(binding = 1) buffer Lights { uint count; Light lights[]; } list;
void main() { list.lights[list.count].range = scene.time; }
"""


def test_members_have_offsets_and_sizes_of_spirv():
    interface = translate_glsl(SCENE_SHADER, "comp").interface
    members = {binding["name"]: binding["members"] for binding in interface["bindings"]}
    assert members["scene"] == [
        {"name": "time", "type": "f32", "offset": 0, "size": 4},
        {"name": "frame", "type": "mat2x3f", "offset": 16, "size": 48, "matrix_stride": 16, "row_major": True},
        {
            "name": "weights",
            "type": "f32",
            "offset": 64,
            "size": 96,
            "array_lengths": [2, 3],
            "array_strides": [48, 16],
        },
        {"name": "sun", "type": members["scene"][3]["type"], "offset": 160, "size": 16},
    ]
    lights = members["list"][1]
    assert (lights["offset"], lights["array_lengths"], lights["array_strides"]) == (16, [None], [16])
    assert interface["structs"][lights["type"]] == [
        {"name": "direction", "type": "vec3f", "offset": 0, "size": 12},
        {"name": "range", "type": "f32", "offset": 12, "size": 4},
    ]


@pytest.mark.parametrize(("name", "type", "size"), [("scene", "uniform", 176), ("list", "storage", 32)])
def test_min_binding_size_is_least_that_dawn_accepts(name, type, size):
    translation = translate_glsl(SCENE_SHADER, "comp")
    layout = get_layouts(translation)[name]
    assert layout == {"buffer": {"type": type, "minBindingSize": size}}
    assert get_pipeline_error(translation) is None
    layout["buffer"]["minBindingSize"] -= 4
    assert "minBindingSize" in get_pipeline_error(translation)


def test_integers_of_other_widths_keep_their_sizes_and_formats():
    source = """#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(location = 0) in u16vec2 cell; layout(location = 1) in uint64_t key;
        layout(binding = 0) readonly buffer Table { u8vec3 color; int16_t bias; uint64_t mask; } table;
        void main() { gl_Position = vec4(table.color.x + cell.x, table.bias, uint(key & table.mask), 1); }"""
    translation = translate_glsl(source, "vert")
    (entry_point,), (table,) = translation.interface["entry_points"], translation.interface["bindings"]
    assert [variable["format"] for variable in entry_point["inputs"]] == ["uint16x2", "uint32x2"]
    members = [(member["type"], member["offset"], member["size"]) for member in table["members"]]
    assert members == [("vec3<u8>", 0, 3), ("i16", 4, 2), ("u64", 8, 8)]
    assert table["layout"]["buffer"]["minBindingSize"] == 16
    assert get_pipeline_error(translation) is None


def test_vertex_inputs_have_formats():
    source = """#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
        layout(location = 0) in vec3 corner; layout(location = 1) in uint bone; layout(location = 2) in ivec2 cell;
        layout(location = 3) in f16vec3 normal; layout(location = 4) in mat2 turn;
        void main() { gl_Position = vec4(corner + vec3(normal), bone) + vec4(turn * vec2(cell), 0, 0); }"""
    translation = translate_glsl(source, "vert")
    formats = [variable["format"] for variable in translation.interface["entry_points"][0]["inputs"]]
    assert formats == ["float32x3", "uint32", "sint32x2", "float16x4", "float32x2", "float32x2"]
    assert get_pipeline_error(translation) is None
