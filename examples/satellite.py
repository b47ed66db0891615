"""A data-mining workflow on Landsat pixels: split, scale, choose k, test, assign and monitor."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from _files import ROOT, save

import fastmva
from fastmva import plot

# A row is a patch of 3 x 3 pixels, each in four spectral bands.
patches = pd.read_csv(ROOT / "data/real/satellite.csv.gz").sample(frac=1, random_state=0)
cover = patches.pop("classes")
train, validation, test, later = (
    patches[:3000],
    patches[3000:4000],
    patches[4000:5000],
    patches[5000:],
)


def separation(fit: fastmva.KMeansResult, rows: pd.DataFrame) -> float:
    return fastmva.silhouette(rows / fit.scales, fit.predict(rows)).mean


def misfit(fit: fastmva.KMeansResult, rows: pd.DataFrame) -> np.ndarray:
    return fastmva.cdist(rows / fit.scales, fit.centers / fit.scales).min(axis=1)


# The scales and centres come from the training rows alone, and k from the validation rows.
fits = {k: fastmva.kmeans(train, k, scale=True, n_init=10) for k in range(2, 9)}
scores = pd.Series({k: separation(fit, validation) for k, fit in fits.items()})
best = fits[scores.idxmax()]
test_score = separation(best, test)
print(f"k = {best.k}: silhouette {scores.max():.3f} on validation and {test_score:.3f} on test.")
match = fastmva.compare_labels(cover[test.index], best.predict(test))
print(match)

# The other rows arrive in batches. From the fifth, we simulate a sensor whose last band fades.
limit = np.quantile(misfit(best, validation), 0.95)
shares = pd.Series(0.0, index=range(1, 9))
for number in shares.index:
    gain = 1 - 0.15 * max(number - 4, 0)
    batch = later[number - 1 :: len(shares)] * np.tile([1, 1, 1, gain], 9)
    shares[number] = np.mean(misfit(best, batch) > limit)
    sizes = np.bincount(best.predict(batch), minlength=best.k)
    print(f"Batch {number}: clusters of {sizes}; {shares[number]:.0%} of the rows fit badly.")
ALARM = 0.12  # Four standard errors above the 5% to be expected, in a batch of this size.
alarms = shares.index[shares > ALARM].tolist()
print(f"Drift is flagged in batches {alarms}.")

figure, (left, middle, right) = plt.subplots(1, 3, figsize=(12, 4), layout="constrained")
scores.plot(ax=left, marker="o", xlabel="Clusters", ylabel="Silhouette of the validation rows")
components = fastmva.pca(test.to_numpy(), 2, scale=True)
plot.ordination(components, groups=best.predict(test), ax=middle)
shares.plot(ax=right, marker="o", xlabel="Batch", ylabel="Share of rows that fit badly")
right.axhline(ALARM, color="grey", linestyle="--")
save(figure, "satellite")
