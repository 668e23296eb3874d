"""When it does help"""

STUDIES = {
    "gain-maps": "where distillation helps (our own)",
    "gain-controls": "other teachers, and other uses of unlabelled rows, on those maps (our own)",
}
