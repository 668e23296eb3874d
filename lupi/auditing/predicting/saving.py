"""The file that `lupi audit --save` writes: the audit's model, by joblib."""

import io
import warnings
from pathlib import Path
from typing import Any

import joblib
from sklearn.exceptions import InconsistentVersionWarning

from lupi.auditing.models import FORMAT, Deployed
from lupi.errors import LupiError, MissingLibraryError
from lupi.saved import OtherVersionsWarning
from lupi.storage import write_atomically


def save_model(model: Deployed, path: Path) -> None:
    content = io.BytesIO()
    joblib.dump(model, content, compress=1)
    write_atomically(path, content.getvalue())


def load_model(path: Path) -> tuple[Any, list[str]]:
    """Return an audit's model, or an estimator that was fitted to named columns, and any note."""
    wanted = "Give the file that lupi audit --save wrote first, and then the table."
    with path.open("rb") as file, warnings.catch_warnings(record=True, action="always") as caught:
        try:
            model = joblib.load(file)
        except MissingLibraryError:
            raise
        except Exception as error:  # a broken pickle can raise anything
            cause = f"({type(error).__name__}: {str(error)[:100]})"
            if advice := _on_versions(caught):
                raise LupiError(f"{path} cannot be loaded {cause}. {advice[0]}") from error
            raise LupiError(
                f"{path} is not a saved model, is damaged, or was saved with other versions of "
                f"lupi, pandas or scikit-learn {cause}. {wanted}"
            ) from error
    if not isinstance(model, Deployed):
        held = f"{path} holds a {type(model).__name__}"
        if not hasattr(model, "predict"):
            raise LupiError(f"{held}, not a model. {wanted}")
        if not hasattr(model, "feature_names_in_"):
            raise LupiError(f"{held} that knows no columns by name. Fit it to a DataFrame.")
    elif model.format > FORMAT:
        raise LupiError(
            f"{path} has format {model.format}; this lupi reads {FORMAT}. Upgrade lupi."
        )
    return model, _on_versions(caught)


def _on_versions(caught: list[warnings.WarningMessage]) -> list[str]:
    """A file with no versions of ours may still hold scikit-learn's."""
    said = [each.message for each in caught]
    ours = [str(each) for each in said if isinstance(each, OtherVersionsWarning)]
    theirs = [
        f"The model was saved with scikit-learn=={each.original_sklearn_version}. Install that, "
        "and the pandas that you had then."
        for each in said
        if isinstance(each, InconsistentVersionWarning)
    ]
    return (ours + theirs)[:1]
