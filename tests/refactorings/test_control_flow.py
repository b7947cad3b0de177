"""Folding branches and deleting unreachable blocks."""

DIAMOND = """
    %x = OpLoad %int %in
    %small = OpSLessThan %bool %x %two
    OpSelectionMerge %join None
    OpBranchConditional %small %then %else 3 1 ; usually small
    %then = OpLabel
    OpBranch %join
    %else = OpLabel
    %half = OpSDiv %int %x %two ; rounds to zero
    OpBranch %join
    %join = OpLabel
    %y = OpPhi %int %half %else %x %then
    OpStore %out %y
    OpReturn
"""
LOOP = """
    OpBranch %loop
    %loop = OpLabel
    %i = OpPhi %int %one %entry %next %latch
    %more = OpSLessThan %bool %i %two
    OpLoopMerge %done %step None
    OpBranchConditional %more %step %done
    %step = OpLabel
    %next = OpIAdd %int %i %one
    OpBranch %latch
    %latch = OpLabel
    OpBranchConditional %more %loop %done
    %done = OpLabel
    OpReturn
"""


def test_fold_repairs_phi_and_keeps_comments(make_shader):
    shader = make_shader(DIAMOND, 'OpName %half "half"\nOpDecorate %half RelaxedPrecision\n')
    shader.apply_action("Fold the branch to %then", "OpBranchConditional").assert_body("""
        %x = OpLoad %int %in
        %small = OpSLessThan %bool %x %two
        OpBranch %then ; usually small
        %then = OpLabel
        OpBranch %join
        ; rounds to zero
        %join = OpLabel
        %y = OpPhi %int %x %then
        OpStore %out %y
        OpReturn
    """)
    assert "%half" not in shader.text


def test_constant_condition_offers_only_its_target(make_shader):
    titles = make_shader(DIAMOND.replace("Conditional %small", "Conditional %true")).get_titles("OpBranchConditional")
    assert [title for title in titles if "Fold" in title] == ["Fold the constant branch to %then"]


def test_fold_keeps_unreachable_continue_target(make_shader):
    shader = make_shader(LOOP).apply_action("Fold the branch to %done", "OpLoopMerge")
    shader.assert_body("""
        OpBranch %loop
        %loop = OpLabel
        %i = OpPhi %int %one %entry %i %step
        %more = OpSLessThan %bool %i %two
        OpLoopMerge %done %step None
        OpBranch %done
        %step = OpLabel
        OpBranch %loop
        %done = OpLabel
        OpReturn
    """)
    assert "Delete unreachable blocks" not in shader.get_titles()


def test_back_edge_is_never_folded_away(make_shader):
    titles = make_shader(LOOP).get_titles("OpBranchConditional")
    assert [title for title in titles if "Fold" in title] == ["Fold the branch to %loop"]


def test_fold_moves_block_below_its_new_dominator(make_shader):
    make_shader("""
        OpSelectionMerge %join None
        OpBranchConditional %true %then %join
        %join = OpLabel ; the end
        %y = OpPhi %int %one %entry %two %then
        OpReturn
        %then = OpLabel
        OpBranch %join
    """).apply_action("Fold the constant branch to %then", "OpBranchConditional").assert_body("""
        OpBranch %then
        %then = OpLabel
        OpBranch %join
        %join = OpLabel ; the end
        %y = OpPhi %int %two %then
        OpReturn
    """)


def test_fold_moves_selection_merge_to_conditional_exit(make_shader):
    shader = make_shader(DIAMOND.replace("OpBranch %join", "OpBranchConditional %small %join %else", 1))
    shader.apply_action("Fold the branch to %then", "OpSelectionMerge")
    assert "%then = OpLabel\nOpSelectionMerge %join None\nOpBranchConditional" in shader.text


def test_switch_with_nested_break_keeps_its_construct(make_shader):
    shader = make_shader("""
        OpSelectionMerge %done None
        OpSwitch %two %done 1 %first 2 %second
        %first = OpLabel
        OpBranch %done
        %second = OpLabel
        OpSelectionMerge %join None
        OpBranchConditional %true %break %join
        %break = OpLabel
        OpBranch %done
        %join = OpLabel
        OpReturn
        %done = OpLabel
        OpReturn
    """).apply_action("Fold the constant branch to %second", "OpSwitch")
    assert "OpSelectionMerge %done None\nOpSwitch %two %second\n%second = OpLabel" in shader.text
    assert not any("Fold" in title for title in shader.get_titles("OpSwitch"))


def test_unreachable_merge_block_becomes_stub(make_shader):
    reachable = """
        OpSelectionMerge %join None
        OpSwitch %one %then
        %then = OpLabel
        OpReturn
        %join = OpLabel
    """.rstrip()
    shader = make_shader(
        f"""{reachable}
        OpStore %out %one
        OpBranch %orphan
        %orphan = OpLabel
        OpReturn
        """
    )
    shader.apply_action("Delete unreachable blocks").assert_body(f"{reachable}\n        OpUnreachable")
    assert "Delete unreachable blocks" not in shader.get_titles()
