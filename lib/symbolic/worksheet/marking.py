"""What ``ols-mle mark`` does with one file."""

import textwrap
from dataclasses import replace
from pathlib import Path

from lib.symbolic.render.report import as_text
from lib.symbolic.worksheet.checking import check_work
from lib.symbolic.worksheet.documents import unread_lines, worksheet_of


def mark_file(path: Path) -> bool:
    """Print the verdict on a file, with ``file:line``, and return whether all of it is proved."""
    try:
        text, suffix = path.read_text(encoding="utf-8-sig"), path.suffix.lower()
    except UnicodeDecodeError:
        print(f"{path}: unreadable\n  This is not UTF-8 text. Save it with the encoding UTF-8.")
        return False
    except OSError as error:
        print(f"{path}: unreadable\n  {error.strerror}.")
        return False
    report = check_work(worksheet_of(text, suffix))
    report = replace(report, prose=tuple(sorted({*report.prose, *unread_lines(text, suffix)})))
    print(f"{path}{f':{report.line}' if report.line else ''}: {report.status}")
    print(textwrap.indent(as_text(report.passages()), "  "))
    return bool(report)
