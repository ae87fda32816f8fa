"""Work as a student writes it: text in, and the first wrong line out."""

from lib.symbolic.worksheet.checking import check_work
from lib.symbolic.worksheet.printing import as_worksheet
from lib.symbolic.worksheet.reading import read_work
from lib.symbolic.worksheet.report import Line, Report

__all__ = ["Line", "Report", "as_worksheet", "check_work", "read_work"]
