"""Learning using privileged information: features z that are known in training only."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lupi.auditing.result import AuditResult
    from lupi.auditing.run import audit
    from lupi.methods.distillation import DistillationClassifier, DistillationRegressor
    from lupi.methods.margin_transfer import MarginTransferSVM
    from lupi.methods.splitter import LabelledSplit
    from lupi.methods.svm_plus import SVMPlus
    from lupi.methods.tram import TRAMClassifier, TRAMRegressor
    from lupi.runs.results import read_result

__all__ = [
    "AuditResult",
    "DistillationClassifier",
    "DistillationRegressor",
    "LabelledSplit",
    "MarginTransferSVM",
    "SVMPlus",
    "TRAMClassifier",
    "TRAMRegressor",
    "audit",
    "read_result",
]

# Imported on first use, so that `lupi --help` answers at once.
_MODULE_OF = {
    "AuditResult": "lupi.auditing.result",
    "DistillationClassifier": "lupi.methods.distillation",
    "DistillationRegressor": "lupi.methods.distillation",
    "LabelledSplit": "lupi.methods.splitter",
    "MarginTransferSVM": "lupi.methods.margin_transfer",
    "SVMPlus": "lupi.methods.svm_plus",
    "TRAMClassifier": "lupi.methods.tram",
    "TRAMRegressor": "lupi.methods.tram",
    "audit": "lupi.auditing.run",
    "read_result": "lupi.runs.results",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'lupi' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
