"""After any edits, an open host file equals one that is opened with the same text."""

import random
from collections import deque

import pytest

from spvcore import Position, embedding, ide
from spvcore.embedding.formats import cpp
from spvcore.ide import region_document
from tests.support.edits import get_position
from tests.support.hosts import INVALID_MODULE, MODULE, SUFFIXES, build_host, generate_host_edit


def analyze_host(host):
    deque(host.iter_steps(lambda: False), maxlen=0)
    return host


def list_codes(host):
    return [
        diagnostic.code for diagnostic in analyze_host(host).get_report().diagnostics if diagnostic.severity != "hint"
    ]


def apply_edit(host, start, stop, new_text):
    host.apply_edit(ide.Range(get_position(host.text, start), get_position(host.text, stop)), new_text)


def describe_host(host):
    regions = host.find_regions()
    segments = ide.iter_document_tokens(region.content for region in regions)
    return (
        host.is_plain,
        sorted(host.get_report().diagnostics),
        [(region.positions.origin, region.is_module, region.content.text) for region in regions],
        [integer for segment in segments if segment for integer in segment.to_integers()],
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_random_edits_match_fresh_analysis(suffix):
    rng = random.Random(suffix)
    name = f"test.{suffix}"
    region_counts = set()
    for module_count in (1, 3) * 5:
        text = original = build_host(suffix, *[MODULE, INVALID_MODULE, MODULE][:module_count])
        host = ide.HostDocument(name, text, "utf-32")
        for _ in range(12):
            start, stop, new_text = generate_host_edit(suffix, text, original, rng)
            apply_edit(host, start, stop, new_text)
            text = text[:start] + new_text + text[stop:]
            assert host.text == text
            region_counts.add(host.region_count)
            if rng.random() < 0.6:
                fresh = analyze_host(ide.HostDocument(name, text, "utf-32"))
                assert describe_host(analyze_host(host)) == describe_host(fresh), text
        shown = [
            diagnostic for diagnostic in analyze_host(host).get_report().diagnostics if diagnostic.severity != "hint"
        ]
        checked = embedding.check_text(name, text, encoding="utf-32").diagnostics
        assert sorted((item.range, item.message) for item in shown) == sorted((i.range, i.message) for i in checked)
    assert len(region_counts) >= 4


def test_keystroke_scans_and_checks_only_its_module(monkeypatch):
    host = analyze_host(ide.HostDocument("test.cpp", build_host("cpp", *[MODULE] * 100)))
    scanned, reported = [], []
    classify_text, get_report = cpp.classify_text, region_document.get_diagnostic_report
    monkeypatch.setattr(cpp, "classify_text", lambda text: scanned.append(text) or classify_text(text))
    monkeypatch.setattr(
        region_document, "get_diagnostic_report", lambda item: reported.append(item) or get_report(item)
    )
    content = host.find_regions()[50].content
    check_count = content.analysis.validator.check_count

    offset = host.text.index("%before %seven", host.text.index("Case50"))
    apply_edit(host, offset + 1, offset + 1, "x")
    assert list_codes(host) == ["undefined-id"]
    assert (len(scanned), reported) == (1, [content])
    assert content.analysis.validator.check_count - check_count < 10

    offset = host.text.index("Run(", offset)
    apply_edit(host, offset, offset, "Prepare();\n")
    analyze_host(host)
    assert (len(scanned), reported) == (3, [content])


def test_request_analyzes_its_region_first():
    host = ide.HostDocument("test.amber", build_host("amber", *[MODULE] * 20))
    *others, last = host.find_regions()
    host.prioritize_region(last)
    next(step for step in host.iter_steps(lambda: False) if last.is_up_to_date)
    assert not any(region.loaded_content for region in others)


def test_replacing_the_whole_text_switches_between_one_module_and_several():
    host = ide.HostDocument("test.spvasm", MODULE)
    for count in (3, 1):
        host.apply_edit(None, build_host("spvasm", *[INVALID_MODULE] * count))
        assert list_codes(host) == ["undefined-id"] * count
    assert host.find_regions()[0].positions.origin == Position(0, 0)


def test_diagnostic_limit_covers_the_file_and_keeps_those_near_the_last_edit():
    host = ide.HostDocument("test.cpp", build_host("cpp", *["OpBogus\n" * 90] * 3))
    offset = host.text.rindex("OpBogus")
    apply_edit(host, offset, offset, " ")
    report = analyze_host(host).get_report()
    assert (len(report.diagnostics), report.omitted_error_count) == (200, 70)
    assert report.diagnostics[0].range.start == get_position(host.text, offset + 1)
