"""The engine's messages speak of study files. These lines say what to write in Python."""

from collections.abc import Iterator
from contextlib import contextmanager

from ._errors import OutsampleError

# The words of a message, and the line that they call for.
_BUILT = {"[[data]]": "in Python, a [[data]] section is outsample.Data(source, key=value)"}
_READ = {
    "check `path`": "if the study was written from a frame, pass it: study.with_data(frame)",
    "`kind` must be": "to name an estimator, pass Study.from_toml(path, estimators={kind: it})",
}


@contextmanager
def added(is_from_file: bool) -> Iterator[None]:
    """Adds its line to any error of outsample's that calls for one."""
    try:
        yield
    except OutsampleError as error:
        for words, hint in (_READ if is_from_file else _BUILT).items():
            if words in str(error) and hint not in str(error):
                error.args = (f"{error}\n  help: {hint}",)
        raise
