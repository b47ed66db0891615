"""What types of meadow does a field survey hold? Gower's dissimilarity and k-medoids."""

import matplotlib.pyplot as plt
from _files import read, save

import fastmva
from fastmva import plot

# A1 is the topsoil's depth. Management and Use are text, so they are taken as categories.
survey = read("dune_env")
gower = fastmva.dissimilarity(survey, "gower", types={"Moisture": "ordered", "Manure": "ordered"})

fit = fastmva.kmedoids(gower, 3)
typical = survey.iloc[fit.medoids]
widths = fastmva.silhouette(gower, fit.labels)
resampled = fastmva.stability(gower, 3, method="kmedoids")
print(f"The typical meadow of each cluster:\n{typical}", widths, resampled, sep="\n\n")

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 5), layout="constrained")
plot.ordination(fastmva.classical_mds(gower), groups=fit.labels, ax=left)
plot.silhouette(widths, ax=right)
save(figure, "meadows")
