"""Does one number sum up the 1988 Olympic heptathlon? Principal components and a biplot."""

import matplotlib.pyplot as plt
from _files import read, save

import fastmva
from fastmva import plot

events = read("heptathlon")
score = events.pop("score")
# Reverse the times, so that more is better in every event.
races = ["hurdles", "run200m", "run800m"]
events[races] = events[races].max() - events[races]
# One athlete is so far behind that she would set the correlations by herself.
events = events.drop("Launa (PNG)")

fit = fastmva.pca(events, scale=True)
agreement = fit.to_frame()["PC1"].corr(score)
print(fit)
print(f"\nThe first component correlates {agreement:.4f} with the official score.")

figure, (left, right) = plt.subplots(
    1, 2, figsize=(11, 5.5), width_ratios=[1, 2.5], layout="constrained"
)
plot.scree(fit, ax=left)
plot.biplot(fit, ax=right)
save(figure, "heptathlon")
