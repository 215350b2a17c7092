"""One self-contained HTML page about a fit."""

from graphfield.report.page import check_report_path, write_report

__all__ = ["check_report_path", "write_report"]
