"""The findings that a case raises."""

from tests.sentences.known import run, says


def raised(case):
    return {finding["code"]: finding for finding in run(case).to_dict()["findings"]}


def check_finding(code, case, sentence, quiet):
    """The case raises the finding in these words, with an action if it is grave. The quiet one does not."""
    finding = raised(case)[code]
    says(" ".join(finding["text"].split()), sentence)
    assert finding["severity"] == "info" or finding["action"]
    assert code not in raised(quiet)
