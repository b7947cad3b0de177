from tests.support.grammars import WIDGET_MODULE, write_vendor_grammar


def list_opcode_completions(buffer):
    result = buffer.request_feature("completion", position=buffer.find_cursor("= Op|SpinACME"))
    return [item["label"] for item in result["items"]]


def test_each_document_has_the_grammar_of_its_project_file(editor, tmp_path):
    grammar = write_vendor_grammar(tmp_path / "grammar")
    project = tmp_path / "vendor" / "spvls.toml"
    project.parent.mkdir()
    project.write_text(f"grammar = '{grammar}'")
    private = editor.initialize().open_document(WIDGET_MODULE, project.with_name("a.spvasm").as_uri())
    assert private.wait_for_errors() == []
    standard = editor.open_document(WIDGET_MODULE, (tmp_path / "b.spvasm").as_uri())
    errors = standard.wait_for_errors()
    assert "WidgetsACME" in errors[0]["message"]

    assert "OpSpinACME" in list_opcode_completions(private)
    assert "OpSpinACME" not in list_opcode_completions(standard)
    hover = private.request_feature("hover", position=private.find_cursor("OpSpin|ACME"))
    assert "WidgetsACME" in hover["contents"]["value"]
    assert private.request_feature("hover", position=private.find_cursor("0.|5"))

    project.unlink()
    assert [error["message"] for error in private.wait_for_errors()] == [error["message"] for error in errors]
