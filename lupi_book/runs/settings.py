"""A study's settings: typed, checked, and open to overrides typed on the command line."""

from collections.abc import Mapping
from numbers import Real
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from lupi.errors import LupiError, look_up

T = TypeVar("T")


def _as_list(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return [value] if isinstance(value, Real) else value


def _distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    if not values or len(set(values)) < len(values):
        raise ValueError("give at least one value, and none twice")
    return values


ListOf = Annotated[tuple[T, ...], BeforeValidator(_as_list), AfterValidator(_distinct)]
Fraction = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """The base of every study's settings. The defaults are the paper's scale."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def override(self, changes: Mapping[str, Any]) -> Self:
        """Return a copy with `changes`, which may be text: {"sizes": "200,500"}."""
        known = type(self).model_fields
        changes = {look_up(name, known, "setting"): value for name, value in changes.items()}
        unset = {name: None for name, text in changes.items() if str(text).lower() == "none"}
        try:
            return self.model_validate({**self.model_dump(), **changes, **unset})
        except ValidationError as error:
            first = error.errors()[0]
            raise LupiError(
                f"Setting {first['loc'][0]} cannot be {first['input']!r}: {first['msg']}."
            ) from error

    def as_text(self) -> dict[str, str]:
        """Return each setting as it would be typed on the command line."""
        return {
            name: ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
            for name, value in self
        }

    def changes_from(self, other: "Settings") -> list[str]:
        """Return "name=value" for each setting that differs from `other`'s."""
        texts = self.as_text()
        return [f"{name}={texts[name]}" for name, value in self if value != getattr(other, name)]
