"""Learning using privileged information: features z that are known in training only."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lupi.methods.registry import METHODS as _METHODS

if TYPE_CHECKING:
    from lupi import datasets as datasets
    from lupi.auditing.result import AuditResult as AuditResult
    from lupi.auditing.run import audit as audit
    from lupi.evaluation.checks import check_privileged_estimator as check_privileged_estimator
    from lupi.evaluation.compare import compare as compare
    from lupi.methods.auxiliary import (
        AuxiliaryTaskClassifier as AuxiliaryTaskClassifier,
        AuxiliaryTaskRegressor as AuxiliaryTaskRegressor,
    )
    from lupi.methods.distillation import (
        DistillationClassifier as DistillationClassifier,
        DistillationRegressor as DistillationRegressor,
    )
    from lupi.methods.dropout import (
        HeteroscedasticDropoutClassifier as HeteroscedasticDropoutClassifier,
        HeteroscedasticDropoutRegressor as HeteroscedasticDropoutRegressor,
    )
    from lupi.methods.knowledge_transfer import (
        KnowledgeTransferClassifier as KnowledgeTransferClassifier,
        KnowledgeTransferRegressor as KnowledgeTransferRegressor,
    )
    from lupi.methods.margin_transfer import MarginTransferSVM as MarginTransferSVM
    from lupi.methods.marginalisation import (
        MarginalisationClassifier as MarginalisationClassifier,
        MarginalisationRegressor as MarginalisationRegressor,
    )
    from lupi.methods.split_target import (
        PrivilegedClassifier as PrivilegedClassifier,
        PrivilegedRegressor as PrivilegedRegressor,
    )
    from lupi.methods.splitter import LabelledSplit as LabelledSplit
    from lupi.methods.svm_plus import SVMPlus as SVMPlus
    from lupi.methods.tram import TRAMClassifier as TRAMClassifier, TRAMRegressor as TRAMRegressor
    from lupi_book.chapters.natural_tables.benchmark import benchmark as benchmark
    from lupi_book.runs.results import read_result as read_result

# Imported on first use, so that `lupi --help` answers at once. Every registered method is public.
_MODULE_OF = {
    "AuditResult": "lupi.auditing.result",
    "LabelledSplit": "lupi.methods.splitter",
    "audit": "lupi.auditing.run",
    "benchmark": "lupi_book.chapters.natural_tables.benchmark",
    "check_privileged_estimator": "lupi.evaluation.checks",
    "compare": "lupi.evaluation.compare",
    "read_result": "lupi_book.runs.results",
} | {
    name: f"lupi.methods.{method.module}"
    for method in _METHODS.values()
    for name in (method.classifier, method.regressor)
    if name
}
# `import *` and `help` must not trip over what needs a missing extra.
_LACKING = [f"lupi.methods.{m.module}" for m in _METHODS.values() if m.lacks_torch]
__all__ = sorted(["datasets", *(name for name in _MODULE_OF if _MODULE_OF[name] not in _LACKING)])


def __getattr__(name: str) -> Any:
    if name == "datasets":
        return import_module("lupi.datasets")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'lupi' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
