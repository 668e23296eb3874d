"""What an audit did and what its model does, in sentences. All read `AuditResult.to_dict()`."""

from typing import Any

from lupi.errors import listed, quoted
from lupi.evaluation.evidence import typeset
from lupi.evaluation.gains import digits

MAX_NAMED = 12


def counts(setup: dict[str, Any]) -> str:
    """Count the groups and the events too, since they set what the rows can show."""

    def rows(count: str, groups: str, what: str) -> str:
        among = f" in {setup[groups]:,} groups" if setup.get(groups) else ""
        return f"{setup[count]:,} {what}{among}"

    text = rows("labelled_rows", "groups", "labelled rows")
    if setup.get("event"):
        text += f" ({rows('event_rows', 'event_groups', 'rows')} are {quoted(setup['event'])})"
    return f"{text} and {setup['unlabelled_rows']:,} unlabelled"


def score(result: dict[str, Any], called: str = "probably") -> str:
    """The folds also chose the model, so this interval holds less often than it is built to."""
    spec = digits(result["setup"]["margin"])
    found = _with_interval(result["model_report"], "score", spec, called)
    return f"{result['setup']['metric']} {found}"


def methods(result: dict[str, Any]) -> str:
    """Return a paragraph for a paper."""
    setup, advice = result["setup"], result["advice"]
    folds = f"{setup['folds']} cross-validation folds"
    if setup["in_time"]:
        folds = f"{setup['folds']} folds in time order, each trained on earlier rows only"
    gain = _with_interval(advice, "gain", f"+{digits(setup['margin'])}", "95% interval")
    model = setup["model"].replace("your model", "our own model")
    sentences = [
        f"We used lupi {setup['version']} (seed {setup['seed']}) to ask whether "
        f"{listed(setup['z'], MAX_NAMED)}, known in training only, help to predict "
        f"{quoted(setup['target'])} from {listed(setup['x'], MAX_NAMED)}.",
        f"The table had {counts(setup)}.",
        "A blend of linear and tree models that learns from these privileged columns (the split "
        "target) was compared with the same blend without them, a penalised linear model and "
        "gradient boosting"
        + ", and with our own model" * any(row["model"] == "your model" for row in result["scores"])
        + f", by {setup['metric']} on {folds}.",
        "No fold trained on a group that it tested." * bool(setup["groups"]),
        "Each fold hid the labels that would not yet have arrived." * setup["late_labels"],
        "Rows were weighted in the fits and in the metric." * setup["weighted"],
        "The gain was estimated on held-out unlabelled rows too, against a blend of the models' "
        "and two teachers' predictions, and partly corrected on the labelled rows (after "
        "prediction-powered inference)." * advice["judged_by_unlabelled"],
        "Intervals use Nadeau and Bengio's correction for overlapping folds.",
        f"The gain over the best rival was {gain}, against a margin of {setup['margin']:g}.",
        f"The final model, {model}, was refitted to all rows. It scored "
        f"{score(result, 'nominal 95% interval')} on the folds, which also chose it, so that is "
        "somewhat optimistic. The audit made no external validation.",
    ]
    return " ".join(filter(None, sentences))


def _with_interval(values: dict[str, float], name: str, spec: str, called: str) -> str:
    mean, low, high = (typeset(values[key], spec) for key in (name, "low", "high"))
    return f"{mean} ({called} {low} to {high})"
