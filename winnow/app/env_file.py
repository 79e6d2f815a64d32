"""The `.env` file, as editors and shells really save it."""

import re
from io import StringIO
from pathlib import Path

import webencodings
from dotenv import dotenv_values
from dotenv.parser import parse_stream

from winnow.domain.errors import WinnowError

# cmd's `set NAME=value` and `set "NAME=value"`, and PowerShell's `$env:NAME = value`.
_WINDOWS_ASSIGNMENT = re.compile(
    r'^[ \t]*(?:set[ \t]+"(.*)"[ \t]*$|set[ \t]+(?=\w+=)|\$env:)', re.IGNORECASE | re.MULTILINE
)


def read_env_file(path: Path, prefix: str) -> dict[str, str]:
    """Names are in upper case. Other programs' lines may be broken, but not those with `prefix`."""
    text = _WINDOWS_ASSIGNMENT.sub(r"\1", _text(path))
    for line in parse_stream(StringIO(text)):
        written = line.original.string
        if line.value is None and (line.error or line.key) and prefix in written.upper():
            number = line.original.line + written.removesuffix(written.lstrip()).count("\n")
            raise WinnowError(f"Line {number} of {path} should look like {prefix}NAME=value.")
    values = dotenv_values(stream=StringIO(text))
    return {name.upper(): value for name, value in values.items() if value}


def _text(path: Path) -> str:
    if not path.exists():
        if (from_notepad := path.with_name(f"{path.name}.txt")).exists():
            raise WinnowError(f"Rename {from_notepad} to {path}, which is the file that is read.")
        return ""
    if path.is_dir():  # A common name for a virtual environment.
        return ""
    try:
        text, _ = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise WinnowError(f"Cannot read {path}: {error.strerror}") from None
    if "\0" in text:  # As in UTF-16 that has no byte order mark.
        raise WinnowError(f"{path} is not UTF-8. Save it as UTF-8.")
    return StringIO(text, newline=None).read()
