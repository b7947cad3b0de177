"""The distribution: the contents of the wheel, and what importing the package loads."""

import subprocess
import sys
import zipfile

from tests.support.fixtures import ROOT, SQUARES


def test_wheel_translates_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    source = ROOT / "core/spvcore"
    package_files = {
        path.relative_to(source) for path in source.rglob("*.*") if path.is_file() and path.suffix != ".pyc"
    }
    assert [path for path in package_files if not (site / "spvcore" / path).exists()] == []

    # Isolated mode without site-packages, so that only the wheel's files can be imported.
    script = "import sys; sys.path.insert(0, 'site'); from spvls.cli import main; sys.exit(main(['wgsl', '-']))"
    result = subprocess.run(
        [sys.executable, "-IS", "-c", script], cwd=tmp_path, input=SQUARES, capture_output=True, text=True
    )
    assert "@compute" in result.stdout, result.stderr


LAZY_IMPORT_SCRIPT = """
import sys
import spvcore

text = sys.stdin.read()
assert spvcore.validate(text) == []
assert "spvcore.wgsl" not in sys.modules

from spvcore import Translation

assert isinstance(spvcore.to_wgsl(text), Translation)
"""


def test_translation_is_exported_without_loading_the_translator_for_validation():
    result = subprocess.run([sys.executable, "-c", LAZY_IMPORT_SCRIPT], input=SQUARES, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
