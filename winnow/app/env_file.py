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
    r'^[ \t]*(?:set[ \t]+"(.*)"[ \t\r]*$|set[ \t]+(?=\w+=)|\$env:)', re.IGNORECASE | re.MULTILINE
)
_NOT_UTF8 = "{} is not UTF-8. Save it as UTF-8."


def read_env_file(path: Path, prefix: str) -> dict[str, str]:
    """Names are in upper case. Other programs' lines may be broken, but not those with `prefix`."""
    text = _WINDOWS_ASSIGNMENT.sub(r"\1", _text(path))
    for line in parse_stream(StringIO(text)):
        written = line.original.string
        if "\0" in written:  # No variable can hold one.
            raise WinnowError(_NOT_UTF8.format(path))
        if line.value is None and (line.error or line.key) and prefix in written.upper():
            number = line.original.line + written.removesuffix(written.lstrip()).count("\n")
            raise WinnowError(f"Line {number} of {path} should look like {prefix}NAME=value.")
    values = dotenv_values(stream=StringIO(text))
    return {name.upper(): value for name, value in values.items() if value}


def _text(path: Path) -> str:
    if not path.exists() and (from_notepad := path.with_name(f"{path.name}.txt")).exists():
        raise WinnowError(f"Rename {from_notepad} to {path}, which is the file that is read.")
    try:
        return webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0]
    except (FileNotFoundError, IsADirectoryError):  # A virtual environment often has this name.
        return ""
    except UnicodeDecodeError:
        raise WinnowError(_NOT_UTF8.format(path)) from None
    except OSError as error:
        raise WinnowError(f"Cannot read {path}: {error.strerror}") from None
