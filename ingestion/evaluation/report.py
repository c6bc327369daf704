"""The results of an evaluation, as data and as lines for a terminal."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ingestion.evaluation.running import Result


def summary(model: str, results: Sequence[Result]) -> dict[str, Any]:
    passed = sum(result.passed for result in results)
    return {
        "model": model,
        "labels": "model-labelled",
        "passed": passed,
        "total": len(results),
        "percent": 100 * passed / len(results),
        "model_failures": sum(result.failure is not None for result in results),
        "prompt_tokens": sum(result.prompt_tokens for result in results),
        "completion_tokens": sum(result.completion_tokens for result in results),
        "groups": _tally((result.case.group, result.passed) for result in results),
        "checks": _tally(sorted(check for result in results for check in result.checks.items())),
        "cases": [
            {
                "id": result.case.id,
                "passed": result.passed,
                "failed_checks": result.failed_checks,
                "model_failure": str(result.failure) if result.failure else None,
                "reply": result.reply,
            }
            for result in results
        ],
    }


def case_lines(result: Result) -> Iterator[str]:
    if result.passed:
        yield f"pass   {result.case.id}"
        return
    if result.failure:
        yield f"ERROR  {result.case.id}: {result.failure}"
    else:
        yield f"FAIL   {result.case.id}: {', '.join(result.failed_checks)}"
    if result.reply is not None:
        # As JSON, so that a model's control characters don't reach the terminal.
        yield f"       {json.dumps(result.reply, ensure_ascii=False)}"


def total_lines(totals: dict[str, Any]) -> Iterator[str]:
    for title, key in (("By group", "groups"), ("By check, where it applied", "checks")):
        if totals[key]:
            yield f"\n{title}"
        for name, count in totals[key].items():
            yield f"  {name:<14}{count['passed']:>3} of {count['total']}"
    yield f"\nTokens: {totals['prompt_tokens']:,} in, {totals['completion_tokens']:,} out."
    if totals["model_failures"]:
        yield f"Cases with no usable answer, which count as failed: {totals['model_failures']}."
    yield (
        f"{totals['model']} passed {totals['passed']} of {totals['total']} "
        f"model-labelled cases ({totals['percent']:.1f}%)."
    )


def _tally(outcomes: Iterable[tuple[str, bool]]) -> dict[str, dict[str, int]]:
    counts: dict[str, dict[str, int]] = {}
    for name, passed in outcomes:
        count = counts.setdefault(name, {"passed": 0, "total": 0})
        count["passed"] += passed
        count["total"] += 1
    return counts
