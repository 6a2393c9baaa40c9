"""An evaluation as one web page that needs no other file."""

from parrotlet.evaluation.page.report import as_page, is_report, recordings_notice

__all__ = ["as_page", "is_report", "recordings_notice"]
