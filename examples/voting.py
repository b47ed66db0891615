"""Do New Jersey's congressmen vote by party? Non-metric scaling of their disagreements."""

import matplotlib.pyplot as plt
from _files import read, save

import fastmva
from fastmva import plot

disagreements = fastmva.Dissimilarity(read("voting"))
fit = fastmva.nonmetric_mds(disagreements)
print(fit)

side = fit.to_frame()["Axis1"] > 0
party = side.index.str[-2]
crossers = list(side.index[side != (party == "R")])
print(f"\nThe first axis splits the parties, except for {', '.join(crossers)}.")

match = fastmva.procrustes(fastmva.classical_mds(disagreements), fit)
print(f"The classical map is much the same: Procrustes correlation {match.correlation:.3f}.")

figure, axes = plt.subplot_mosaic(
    "AB;AC", figsize=(12, 8), width_ratios=[3, 2], layout="constrained"
)
plot.ordination(fit, groups=party, ax=axes["A"])
plot.shepard(fit, ax=axes["B"])
plot.procrustes(match, ax=axes["C"])
save(figure, "voting")
