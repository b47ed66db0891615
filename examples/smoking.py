"""Which grades of staff smoke? Correspondence analysis of a contingency table."""

import matplotlib.pyplot as plt
from _files import read, save

import fastmva
from fastmva import plot

STAFF = {
    "SM": "Senior managers",
    "JM": "Junior managers",
    "SE": "Senior employees",
    "JE": "Junior employees",
    "SC": "Secretaries",
}

fit = fastmva.correspondence(read("smoke").rename(index=STAFF))
print(fit)
smoking = fit.columns.to_frame()["Axis1"].sort_values()
staff = fit.rows.to_frame()["Axis1"].sort_values()
print(f"\nThe first axis runs through {', '.join(smoking.index)},")
print(f"and from {staff.index[0].lower()} to {staff.index[-1].lower()}.")
print(f"But the table is too small to rule out chance: p = {fit.p_value:.2f}.")

figure, ax = plt.subplots(figsize=(8, 5), layout="constrained")
plot.correspondence(fit, ax=ax)
save(figure, "smoking")
