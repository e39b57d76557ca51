"""Can this data be trusted?"""

from reportgen.report.report import Report

# The findings that put every figure in doubt, the worst first, each with the severity at which it does.
_GRAVE = {
    "constant_truth": "critical",
    "scores_inverted": "critical",
    "row_outweighs_rest": "warning",
    "exclusions_uneven": "warning",
    "rows_excluded": "warning",
    "likely_leak": "warning",
    "too_good_to_be_true": "warning",
}


def sentence(report: Report) -> str:
    for code, severity in _GRAVE.items():
        for finding in report.review.findings:
            if (finding.code, finding.severity) == (code, severity):
                return report.say(f"trust.{code}", **finding.values)
    return ""
