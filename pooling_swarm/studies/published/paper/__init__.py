"""The experiments, figures and claims of Lee, Lawry and Winfield (IJCAI 2018)."""
