"""Which continental water voles are the British ones like? Classical scaling, checked by an MST."""

import matplotlib.pyplot as plt
from _files import read, save

import fastmva
from fastmva import plot

BRITISH = {"Surrey", "Shropshire", "Yorkshire", "Perthshire", "Aberdeen", "Elean Gamhna"}

skulls = fastmva.Dissimilarity(read("watervoles"))
fit = fastmva.classical_mds(skulls)
criteria = fit.criteria()
print(criteria)
# Everitt and Hothorn (2010) print 0.6709 and 0.9391: their sums leave out the 14th eigenvalue.
print(f"\nMardia's ratios for two axes: {criteria.absolute[1]:.4f} and {criteria.squared[1]:.4f}.")

tree = fastmva.mst(skulls)
edges = tree.to_frame()
crossings = edges[edges["from"].isin(BRITISH) != edges["to"].isin(BRITISH)]
print(f"\nThe spanning tree's links between Britain and the continent:\n{crossings}")

figure, ax = plt.subplots(figsize=(8, 6), layout="constrained")
regions = ["Britain" if name in BRITISH else "Continent" for name in skulls.names]
plot.ordination(fit, groups=regions, mst=tree, ax=ax)
save(figure, "water_voles")
