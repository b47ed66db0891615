"""SciPy's tests that must fail, by how their names begin. The manual gives each reason too."""

DIFFERENCES = {
    "An empty condensed vector is one item": ("test_linkage_empty_distance_matrix",),
    "A table that looks like a distance matrix is refused": (
        "test_unsupported_uncondensed_distance_matrix_linkage_warning",
    ),
    "Jensen-Shannon refuses negative values": (
        "test_cdist_calling_conventions[jensenshannon]",
        "test_pdist_calling_conventions[jensenshannon]",
    ),
    "Binary coefficients read counts as presence": ("test_gh_17703",),
    "Isotonic regression takes a weight of zero": (
        "test_raise_error[y5-w5-Weights w must be strictly positive]",
    ),
}
