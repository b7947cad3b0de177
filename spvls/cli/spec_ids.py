"""Checks the ids of `--spec` flags against the inputs. Ids in spvls.toml apply to many modules, and are exempt."""

from spvcore import Options
from spvcore.support.messages import format_list

from .failures import UsageError


def require_spec_ids(options: Options, declared_ids: set[int]) -> None:
    """Raise UsageError if `options.spec` has an id that is not in `declared_ids`."""
    if unknown_ids := dict(options.spec).keys() - declared_ids:
        declared = f"declared SpecIds: {', '.join(map(str, sorted(declared_ids))) or 'none'}"
        unknown = format_list([str(spec_id) for spec_id in sorted(unknown_ids)])
        raise UsageError(f"--spec: no input has a specialization constant with SpecId {unknown} ({declared})")
