"""Does a pot's chemistry tell where it was fired? A heatmap, three linkages and a cross-table."""

import matplotlib.pyplot as plt
from _files import read, save

import fastmva
from fastmva import plot

oxides = read("pottery")
kiln = oxides.pop("kiln")
distances = fastmva.dissimilarity(oxides)
trees = {method: fastmva.hclust(distances, method) for method in ("single", "complete", "average")}

figure, axes = plt.subplots(3, figsize=(9, 8), layout="constrained")
matches = {}
for ax, (method, tree) in zip(axes, trees.items(), strict=True):
    matches[method] = fastmva.compare_labels(tree.cut(3), kiln)
    print(f"{method.capitalize()} linkage (rows) against the kilns (columns)\n{matches[method]}\n")
    plot.dendrogram(tree, k=3, ax=ax)
    ax.set_title(f"{method.capitalize()} linkage")
save(figure, "pottery")

# The pots are in the order of their chemistry alone, but are labelled with their kilns.
labelled = fastmva.Dissimilarity(distances.condensed, [f"kiln {number}" for number in kiln])
figure = plot.heatmap(labelled, trees["average"].reorder(distances).linkage, k=3)
figure.suptitle("45 Romano-British pots, clustered by their chemistry")
save(figure, "readme")
