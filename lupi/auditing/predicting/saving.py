"""The file that `lupi audit --save` writes: the audit's model, by joblib."""

import io
from pathlib import Path
from typing import Any

import joblib

from lupi.auditing.models import FORMAT, Deployed
from lupi.errors import LupiError
from lupi.storage import write_atomically


def save_model(model: Deployed, path: Path) -> None:
    content = io.BytesIO()
    joblib.dump(model, content, compress=1)
    write_atomically(path, content.getvalue())


def load_model(path: Path) -> Any:
    """Return an audit's model, or an estimator that was fitted to named columns."""
    wanted = "Give the file that lupi audit --save wrote first, and then the table."
    with path.open("rb") as file:
        try:
            model = joblib.load(file)
        except Exception as error:  # a broken pickle can raise anything
            raise LupiError(
                f"{path} is not a saved model, is damaged, or needs other versions of lupi or its "
                f"libraries ({type(error).__name__}: {str(error)[:100]}). {wanted}"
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
    return model
