"""What ``ols-mle mark`` does with one file."""

import textwrap
from pathlib import Path

from lib.symbolic.render.report import as_text
from lib.symbolic.worksheet.checking import check_work
from lib.symbolic.worksheet.documents import worksheet_in


def mark_file(path: Path) -> bool:
    """Print the verdict on a file, with ``file:line``, and return whether all of it is proved."""
    try:
        report = check_work(worksheet_in(path))
    except UnicodeDecodeError:
        print(f"{path}: unreadable\n  This is not UTF-8 text. Save it with the encoding UTF-8.")
        return False
    except OSError as error:
        print(f"{path}: unreadable\n  {error.strerror}.")
        return False
    print(f"{path}{f':{report.line}' if report.line else ''}: {report.status}")
    print(textwrap.indent(as_text(report.passages()), "  "))
    return bool(report)
