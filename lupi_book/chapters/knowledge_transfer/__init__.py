"""Knowledge transfer"""

STUDIES = {
    "knowledge-transfer": "Vapnik and Izmailov's regression of z on x, in Lopez-Paz's section 3.1",
}
