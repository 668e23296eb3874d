"""Learning with privileged information"""

STUDIES = {
    "three-teachers": "one problem, and three teachers that see different things (our own)",
}
