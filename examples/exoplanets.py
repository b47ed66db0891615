"""Are there kinds of exoplanet? An elbow plot, k-means and Gaussian mixtures."""

import matplotlib.pyplot as plt
from _files import read, save

import fastmva
from fastmva import plot

planets = read("planets")
# Periods run to thousands of days and eccentricities to 1: k-means and spherical models would see
# only the periods.
planets /= planets.max() - planets.min()

choice = fastmva.choose_k(planets, range(1, 11))
means = fastmva.kmeans(planets, choice.best["gap"])
mixture = fastmva.mixture(planets)
match = fastmva.compare_labels(means.labels, mixture.labels)
print(choice, means, mixture, match, sep="\n\n")

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
plot.elbow(choice, ax=left)
plot.bic(mixture, ax=right)
save(figure, "exoplanets")
save(plot.pairs(planets, mixture), "exoplanets_pairs")
